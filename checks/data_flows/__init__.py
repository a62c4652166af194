"""Runs the rules for data flows. They are imported late, so a factory without flows loads none."""

from ..subject import Subject


def check(subject: Subject) -> None:
    from . import columns, expressions, flowlets, listing, sinks, steps, stores
    from .flow_subject import FlowSubject

    flow = FlowSubject(subject)
    if flow.check_syntax():
        for rules in (steps, listing, expressions, columns, sinks, stores, flowlets):
            rules.check(flow)
