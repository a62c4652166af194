"""A table of pipeline expression functions, for checks, evaluation and their Python wrappers."""

from typing import NamedTuple

# One function a line: its parameters, its result, and after the colon a summary.
# `?` marks an optional parameter and `*` one that repeats. A number is an integer or a float.
# Parameters list what Microsoft's engine accepts, which is more than its documentation does.
_TABLE = """
concat(*values any) string: Join values as text.
startsWith(text string, prefix string) boolean: Test the start of a text, ignoring case.
endsWith(text string, suffix string) boolean: Test the end of a text, ignoring case.
indexOf(text string, search string) integer: First position of a text, ignoring case, or -1.
lastIndexOf(text string, search string) integer: Last position of a text, ignoring case, or -1.
replace(text string, old string, new string) string: Replace every occurrence, respecting case.
split(text string, separator string) array: Cut a text at each separator.
substring(text string, start integer, ?length integer) string: Take `length` characters.
toLower(text string) string: Change to lower case.
toUpper(text string) string: Change to upper case.
trim(text string) string: Drop white space from both ends.
guid(?format string) string: A random identifier, in format N, D, B, P or X.
contains(collection string|array|object, value any) boolean: Look for a text, an item or a key.
empty(collection string|array|object|null) boolean: Test for null or no content.
first(collection string|array) any: The first character or item.
last(collection string|array) any: The last character or item.
length(collection string|array) integer: Count characters or items.
intersection(first array|object, *others array|object) array|object: What all of them have.
union(first array|object, *others array|object) array|object: What any of them has, once.
join(items array, separator string) string: Join items as text.
skip(collection string|array, count integer) string|array: Drop the first items.
take(collection string|array, count integer) string|array: Keep the first items.
and(left boolean, right boolean) boolean: True when both are.
or(left boolean, right boolean) boolean: True when either is.
not(value boolean) boolean: The opposite.
equals(left any, right any) boolean: Compare, respecting case and type.
greater(left number|string, right number|string) boolean: Test left > right.
greaterOrEquals(left number|string, right number|string) boolean: Test left >= right.
less(left number|string, right number|string) boolean: Test left < right.
lessOrEquals(left number|string, right number|string) boolean: Test left <= right.
if(condition boolean, then any, otherwise any) any: Choose between two values.
add(left number, right number) number: The sum.
sub(left number, right number) number: The difference.
mul(left number, right number) number: The product.
div(left number, right number) number: The quotient. That of two integers is cut toward zero.
mod(left number, right number) number: The remainder, with the sign of `left`.
min(*values number|array) number: The least of some numbers, or of one array.
max(*values number|array) number: The greatest of some numbers, or of one array.
rand(minimum integer, limit integer) integer: A random integer below `limit`.
range(start integer, count integer) array: `count` integers in a row.
array(value any) array: Wrap a value that is not yet an array.
createArray(*items any) array: An array of the arguments.
coalesce(*values any) any: The first value that is not null.
bool(value boolean|number|string) boolean: Convert to a boolean.
string(value any) string: Convert to text. Arrays and objects become JSON.
int(value boolean|number|string) integer: Convert to an integer.
float(value boolean|number|string) float: Convert to a float.
json(value string|object) any: Read JSON text, or convert XML.
xml(value string|object) object: Read XML text, or convert an object.
xpath(document object, path string) any: Query XML.
base64(value any) string: Encode as base64.
base64ToString(text string) string: Decode base64 to text.
decodeBase64(text string) string: An older name for base64ToString.
base64ToBinary(text string) object: Decode base64 to binary content.
binary(value any) object: Convert to binary content.
dataUri(value any) string: Encode as a data URI.
dataUriToString(uri string) string: Decode a data URI to text.
dataUriToBinary(uri string) object: Decode a data URI to binary content.
decodeDataUri(uri string) string|object: Decode a data URI to text or binary content.
uriComponent(value any) string: Percent-encode.
encodeUriComponent(value any) string: An older name for uriComponent.
uriComponentToString(text string) string: Decode percent-encoding to text.
decodeUriComponent(text string) string: An older name for uriComponentToString.
uriComponentToBinary(text string) object: Decode percent-encoding to binary content.
addDays(time string, days integer, ?format string) string: Move a time by days.
addHours(time string, hours integer, ?format string) string: Move a time by hours.
addMinutes(time string, minutes integer, ?format string) string: Move a time by minutes.
addSeconds(time string, seconds integer, ?format string) string: Move a time by seconds.
addToTime(time string, count integer, unit string, ?format string) string: Move a time on.
subtractFromTime(time string, count integer, unit string, ?format string) string: Move it back.
getFutureTime(count integer, unit string, ?format string) string: A time after now.
getPastTime(count integer, unit string, ?format string) string: A time before now.
convertFromUtc(time string, zone string, ?format string) string: From UTC to a Windows zone.
convertToUtc(time string, zone string, ?format string) string: From a Windows zone to UTC.
convertTimeZone(time string, source string, target string, ?format string) string: Change zone.
formatDateTime(time string, ?format string) string: Print a time in a .NET format.
startOfDay(time string, ?format string) string: Midnight of that day.
startOfHour(time string, ?format string) string: The start of that hour.
startOfMonth(time string, ?format string) string: Midnight on the first of that month.
dayOfMonth(time string) integer: The day of the month, from 1.
dayOfWeek(time string) integer: The day of the week, where Sunday is 0.
dayOfYear(time string) integer: The day of the year, from 1.
ticks(time string) integer: Steps of 100 nanoseconds since the year 1.
utcNow(?format string) string: The current time.
"""

# The types of values. Binary content and XML are objects.
ANY = frozenset(("string", "integer", "float", "boolean", "array", "object", "null"))
NUMBER = frozenset(("integer", "float"))


class FunctionParameter(NamedTuple):
    name: str
    types: frozenset[str]
    optional: bool
    repeats: bool


class Function(NamedTuple):
    name: str
    parameters: tuple[FunctionParameter, ...]
    result: frozenset[str]
    summary: str
    least_arguments: int
    most_arguments: int | None

    def takes(self, count: int) -> bool:
        return self.least_arguments <= count <= (self.most_arguments or count)

    def parameter_at(self, index: int) -> FunctionParameter:
        return self.parameters[min(index, len(self.parameters) - 1)]


def _types(text: str) -> frozenset[str]:
    return ANY if text == "any" else frozenset(text.replace("number", "integer|float").split("|"))


def _parameter(text: str) -> FunctionParameter:
    name, types = text.split()
    return FunctionParameter(name.lstrip("?*"), _types(types), name[0] == "?", name[0] == "*")


def _function(line: str) -> Function:
    signature, summary = line.split(": ", 1)
    name, rest = signature.split("(")
    listed, result = rest.split(") ")
    parameters = tuple(map(_parameter, listed.split(", ")))
    least, most = len(parameters) - listed.count("?"), None if "*" in listed else len(parameters)
    return Function(name, parameters, _types(result), summary, least, most)


# By lower-case name, since the language ignores case.
FUNCTIONS = {f.name.lower(): f for f in map(_function, _TABLE.strip().splitlines())}
