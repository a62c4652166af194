"""The errors in real factories. Each one listed here was read, and is a true fault."""

from collections import Counter

import pytest

import adfgen as adf
from support.places import corpus_names, corpus_source, needs_shared

TRUE_FAULTS = {
    # A started trigger without a pipeline.
    "adftools-adf2": {"invalid-trigger": 1},
    # Hyphens in global parameters, one read after a dot; a draft trigger; a renamed activity.
    "adftools-big": {
        "invalid-name": 6,
        "expression-syntax": 1,
        "missing-property": 1,
        "unknown-dependency": 1,
    },
    "adftools-vnet": {"invalid-name": 6, "unknown-reference": 1},
    # A Script without a linked service.
    "batch-demo": {"missing-property": 1},
    # These folders lack resources that they refer to.
    "cumulus": {"unknown-reference": 1},
    "dftf-batch-job": {"unknown-reference": 2},
    "dftf-copy-blobs": {"unknown-reference": 2},
    "gofast": {"unknown-reference": 1},
    "mdw-batch": {"unknown-reference": 3},
    # Copies that were written for a REST dataset, which has since become a JSON one.
    "mdw-synapse": {"mismatched-connector": 2, "unknown-argument": 2},
    # item() in a dataset, a linked service without its argument, and two things since renamed.
    "odw-synapse": {
        "out-of-scope": 1,
        "missing-argument": 1,
        "unknown-argument": 1,
        "unknown-dependency": 1,
    },
    # A retry interval of 5 seconds, which Studio's export silently turns into 30.
    "procfwk": {"out-of-range": 5},
}


@needs_shared
@pytest.mark.parametrize("name", corpus_names() + corpus_names(synapse=True))
def test_only_true_faults_are_errors(name):
    errors = [d for d in adf.check(**corpus_source(name)) if d.is_error]
    assert Counter(error.code for error in errors) == TRUE_FAULTS.get(name, {})
    assert all(error.location.file.endswith(".json") and error.location.line for error in errors)
