"""Each kind of trigger."""

from datetime import date, timedelta

import adfgen as adf
from adfgen import Value, trigger

GROUP = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg/providers"
START = date(2027, 1, 1)

env = adf.Environments("dev", "prod")
first_window = env.value("first_window", dev=date(2027, 1, 1), prod=date(2026, 1, 1))


@adf.pipeline
def pl_notify(p: adf.Pipeline, text: Value[str]) -> None:
    p.web("Notify", "https://hooks.example.com/notify", body={"text": text})


on_time = pl_notify(trigger.scheduled_time)
in_window = pl_notify(f"{trigger.window_start} to {trigger.window_end}")
hourly = adf.TumblingWindow(
    "tr_hourly", in_window, timedelta(hours=1), start=first_window, in_order=True, retries=2
)
triggers = [
    adf.Daily("tr_daily", on_time, at="06:30", zone="Europe/Berlin", start=START, started=["prod"]),
    adf.Weekly("tr_weekly", on_time, on=["Monday", "Thursday"], at=["08:00", "20:00"], start=START),
    adf.Monthly("tr_month_end", on_time, on=[-1], at="23:00", start=START),
    adf.Monthly("tr_first_monday", on_time, on=[("Monday", 1)], at="07:00", start=START),
    adf.Every("tr_often", on_time, timedelta(minutes=15), start=START),
    adf.Cron("tr_office", on_time, "0 9-17 * * MON-FRI", zone="Eastern Standard Time", start=START),
    adf.TumblingWindow(
        "tr_whole_day",
        in_window,
        timedelta(days=1),
        start=START,
        delay=timedelta(minutes=10),
        after=[hourly.window(size=timedelta(days=1))],
    ),
    adf.StorageEvent(
        "tr_file",
        pl_notify(f"{trigger.folder_path}/{trigger.file_name}"),
        f"{GROUP}/Microsoft.Storage/storageAccounts/lake{env.name}",
        "inbox",
        prefix="orders/",
        suffix=".csv",
        started=True,
    ),
    adf.CustomEvent(
        "tr_closed",
        pl_notify(trigger.event_data["period"]),
        f"{GROUP}/Microsoft.EventGrid/topics/finance",
        ["Finance.PeriodClosed"],
    ).only_in("prod"),
]
factory = adf.Factory(f"adf-triggers-{env.name}", triggers, environments=env)
