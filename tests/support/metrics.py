"""A real server's metrics, and the alert rules that read them."""

from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from tests.support.server import OPERATOR_TOKEN

ALERT_RULES = Path(__file__).parents[2] / "prometheus" / "alerts.yml"


def scrape(server):
    """Each sample's value, by its series as PromQL writes it."""
    operator = {"Authorization": f"Bearer {OPERATOR_TOKEN}"}
    text = httpx.get(f"{server.url}/metrics", headers=operator, trust_env=False, timeout=30).raise_for_status().text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {series(sample.name, **sample.labels): sample.value for sample in samples}


def series(name, /, **labels):
    listed = ",".join(f'{label}="{value}"' for label, value in sorted(labels.items()))
    return f"{name}{{{listed}}}" if labels else name
