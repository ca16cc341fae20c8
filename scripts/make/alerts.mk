.PHONY: test-alerts

test-alerts: $(SETUP) ## Evaluate the alert rules on a real server's metrics (needs promtool)
	$(BIN)/pytest -q tests/app/serving/check_alerts.py
