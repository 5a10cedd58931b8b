from prometheus_client.parser import text_string_to_metric_families


def figures_in(text):
    """Each sample's value, by its name and labels as Prometheus writes them, less `feedsite_`."""
    assert list(text_string_to_metric_families(text))
    lines = (line.rpartition(" ") for line in text.splitlines() if not line.startswith("#"))
    return {name.removeprefix("feedsite_"): float(value) for name, _, value in lines}
