"""One JSON object a line, on standard error. No request is logged, so no token or round id can be."""

import logging
import sys

import structlog


def configure_logs(level: str) -> None:
    shared: list[structlog.typing.Processor] = [
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper("iso", key="time"),
        structlog.processors.format_exc_info,
        _as_cloud_logging_names,
    ]
    renderer = structlog.processors.JSONRenderer()
    structlog.configure(
        [*shared, renderer],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        # Through `logging`, which survives a log file on a full disk.
        logger_factory=lambda *_: logging.getLogger("fairtable"),
    )
    ours = logging.getLogger("fairtable")
    ours.setLevel(logging.DEBUG)
    ours.addHandler(logging.StreamHandler(sys.stderr))
    ours.propagate = False

    libraries = logging.StreamHandler(sys.stderr)
    libraries.setFormatter(structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=shared))
    logging.basicConfig(handlers=[libraries], level=logging.WARNING)
    logging.captureWarnings(True)


def log_always(message: str, **facts: str) -> None:
    """A warning that no LOG_LEVEL hides."""
    structlog.wrap_logger(None, wrapper_class=structlog.make_filtering_bound_logger("debug")).warning(message, **facts)


def _as_cloud_logging_names(_: object, __: str, entry: structlog.typing.EventDict) -> structlog.typing.EventDict:
    return {"severity": entry.pop("level").upper(), "message": entry.pop("event"), **entry}
