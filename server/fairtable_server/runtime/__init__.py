"""What every part of the server builds on: jobs, paging, request ids, limits and metrics."""
