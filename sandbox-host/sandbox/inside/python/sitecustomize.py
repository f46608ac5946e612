"""Is loaded into each Python process of an app, and does there what preload.mjs does in Node."""
import os

if "RESHAPE_PRELOAD" in os.environ:
    from urllib.parse import parse_qsl

    import reshape_coverage
    import reshape_network

    settings = dict(parse_qsl(os.environ["RESHAPE_PRELOAD"]))
    ports_file = settings["portsFile"]
    reshape_coverage.start(settings["workspace"])
    reshape_network.report_ports(
        ports_file,
        is_twin="previewPorts" in settings,
        on_listen=lambda: reshape_coverage.serve(ports_file + ".http"),
    )
    if "mailPort" in settings:
        reshape_network.catch_mail(int(settings["mailPort"]))
