"""Calls of the expression language, mostly with arguments that suit them."""

from adfgen.model.expressions.functions import FUNCTIONS
from adfgen.model.expressions.printer import print_literal

UNREPEATABLE = ("guid", "rand", "utcnow", "getfuturetime", "getpasttime")
TEXTS = [
    *(
        "",
        " ",
        "a",
        "A",
        "abc",
        "Hello, World",
        "a,b,,c",
        " x ",
        "it's",
        "é",
        "Straße",
        "日本",
        "😀a",
    ),
    *("1", "-7", "2.50", "1e2", "true", "False", "a-b", "a_b", "a b", "aGk=", "%41+b", "line\nb"),
    *('{"a":[1,{"b":null}]}', "[1,2,]", "{'a':1}", "<a x='1'><b>t</b><b/></a>"),
    *("data:text/plain;base64,aGk=", "data:,a%20b"),
]
WORDS = {
    "time": [
        *("2024-01-31T23:59:59.5Z", "2023-06-15T08:05:03", "2024-02-29", "3/9/2025 4:05 PM"),
        *("2024-11-03T01:30:00", "2025-07-04 12:00", "2024-05-05T10:00:00-03:30", "2024/12/01"),
        *("March 5, 2024", "5 Mar 2024 10:00", "2024-13-01", "2024-03-05T14:07Z", "12-25-2024"),
    ],
    # The other standard formats depend on the culture of the machine that runs the engine.
    "format": [
        *"o s u r O R x".split(),
        *("yyyy-MM-dd", "HH:mm:ss.FFF", "ddd d MMM yy", "h:mm tt K", "'at' HH", "%d", "yyyyy"),
        *("MMMM", "yyyy/MM/dd", "ss.ffffffff", "dd\\d", "zzz", '"T"m'),
    ],
    "unit": ["Second", "Minute", "hour", "Day", "Week", "Month", "Year", "Days"],
    "zone": ["UTC", "Eastern Standard Time", "Romance Standard Time", "India Standard Time", "X"],
    "path": ["/a/b", "//b/text()", "count(//b)", "/a/@x", "a/b", "string(/a)", "//c"],
    "uri": ["data:text/plain;base64,aGk=", "data:image/png;base64,/wAB", "data:text/csv,a", "x"],
}
WORDS |= {"source": WORDS["zone"], "target": WORDS["zone"]}
VALUES = {
    "string": [print_literal(text) for text in TEXTS],
    "integer": ["0", "1", "2", "3", "-1", "-13", "45", "1000", "2147483648"],
    "float": ["0.5", "2.0", "-3.25", "0.1", "1234567.125", "0.00001"],
    "boolean": ["true", "false"],
    "null": ["null"],
    "array": [
        *("createArray(1, 2, 2)", "createArray('a', 'B')", "json('[]')", "createArray(2.5, 1)"),
        "createArray(null, true, createArray(1))",
    ],
    "object": ["json('{}')", """json('{"a":1,"B":2}')""", "xml('<a x=''1''><b>t</b><b/></a>')"],
}


def random_call(rng, name=None, depth=0):
    function = FUNCTIONS[name or rng.choice([f for f in FUNCTIONS if f not in UNREPEATABLE])]
    count = rng.randint(function.least_arguments, function.most_arguments or 3)
    arguments = [_argument(rng, function.parameter_at(index), depth) for index in range(count)]
    return f"{function.name}({', '.join(arguments)})"


def _argument(rng, parameter, depth):
    if depth < 2 and rng.random() < 0.06:
        return random_call(rng, depth=depth + 1)
    if parameter.name in WORDS:
        return print_literal(rng.choice(WORDS[parameter.name]))
    types = VALUES if rng.random() < 0.05 else parameter.types
    return rng.choice(VALUES[rng.choice(sorted(types))])
