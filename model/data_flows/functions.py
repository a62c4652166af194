"""A table of data flow functions, to check calls and generate Python wrappers (`adf.cf`).

Names and types follow Microsoft's list of data flow functions. Where its text, its examples or real
scripts allow more arguments or fewer than a signature does, so does this table.
"""

import keyword
import re
from typing import NamedTuple

# `name(parameters)result`. A parameter with "?" is optional, and one with "*" repeats.
# "schema" functions find columns by name at run time, and "cache" ones read a cached sink.
_SIGNATURES = {
    "scalar": """
        abs(number)number acos(number)double add(any,any)any addDays(datetime,integral)datetime
        addMonths(datetime,integral,string?)datetime and(boolean,boolean)boolean array(any?*)array
        ascii(string)number asin(number)double assertErrorMessages()map associate(any?*)map
        at(any,any)any atan(number)double atan2(number,number)double between(any,any,any)boolean
        bitwiseAnd(integral,integral)integral bitwiseOr(integral,integral)integral
        bitwiseXor(any,any)any blake2b(integer,any*)string blake2bBinary(integer,any*)binary
        case(boolean,any*)any cbrt(number)double ceil(number)number char(number)string
        coalesce(any*)any compare(any,any)integer concat(string*)string
        concatWS(string,string*)string contains(array,lambda)boolean cos(number)double
        cosh(number)double crc32(any*)long currentDate(string?)date currentTimestamp()timestamp
        currentUTC(string?)timestamp dayOfMonth(datetime)integer dayOfWeek(datetime)integer
        dayOfYear(datetime)integer days(integer)long decode(any,string?)string degrees(number)double
        distinct(array)array divide(any,any)any dropLeft(string,integer)string
        dropRight(string,integer)string encode(string,string?)binary endsWith(string,string)boolean
        equals(any,any)boolean equalsIgnoreCase(string,string)boolean escape(string,string)string
        except(array,array)array factorial(number)long false()boolean filter(array,lambda)array
        find(array,lambda)any flatten(array,any?*)array floor(number)number
        fromBase64(string,string?)string fromUTC(timestamp,string?)timestamp greater(any,any)boolean
        greaterOrEqual(any,any)boolean greatest(any*)any hasError(string?)boolean hex(binary)string
        hour(timestamp,string?)integer hours(integer)long iif(boolean,any,any?)any iifNull(any*)any
        in(array,any)boolean initCap(string)string instr(string,string)integer
        intersect(array,array)array isBitSet(array,integer)boolean isBoolean(string)boolean
        isByte(string,string?)boolean isDate(string,string?)boolean isDecimal(string,string?)boolean
        isDelete(integer?)boolean isDouble(string,string?)boolean isError(integer?)boolean
        isFloat(string,string?)boolean isIgnore(integer?)boolean isInsert(integer?)boolean
        isInteger(string,string?)boolean isLong(string,string?)boolean isMatch(integer?)boolean
        isNan(number)boolean isNull(any)boolean isShort(string,string?)boolean
        isTimestamp(string,string?,string?)boolean isUpdate(integer?)boolean
        isUpsert(integer?)boolean jaroWinkler(string,string)double keyValues(array,array)map
        lastDayOfMonth(datetime)date least(any*)any left(string,integral)string
        length(string)integer lesser(any,any)boolean lesserOrEqual(any,any)boolean
        levenshtein(string,string)integer like(string,string)boolean
        locate(string,string,integral?)integer log(number,number?)double log10(number)double
        lower(string)string lpad(string,integral,string)string ltrim(string,string?)string
        map(array,lambda)any mapAssociation(map,lambda)array mapIf(array,lambda,lambda)any
        mapIndex(array,lambda)any mapLoop(integer,lambda)any md5(any*)string
        millisecond(timestamp,string?)integer milliseconds(integer)long minus(any,any)any
        minute(timestamp,string?)integer minutes(integer)long mod(any,any)any month(datetime)integer
        monthsBetween(datetime,datetime,boolean?,string?)double multiply(any,any)any
        negate(number)number nextSequence()long normalize(string)string not(boolean)boolean
        notEquals(any,any)boolean null()any or(boolean,boolean)boolean partitionId()integer
        pMod(any,any)any power(number,number)double radians(number)double random(integral?)double
        reassociate(map,lambda)map reduce(array,any,lambda,lambda)any
        regexExtract(string,string,integral?)string regexMatch(string,string)boolean
        regexReplace(string,string,string)string regexSplit(string,string)array
        replace(string,string,string?)string reverse(string)string right(string,integral)string
        rlike(string,string)boolean round(number,number?,integral?)double
        rpad(string,integral,string)string rtrim(string,string?)string
        second(timestamp,string?)integer seconds(integer)long setBitSet(array,array)array
        sha1(any*)string sha2(integer,any*)string sin(number)double sinh(number)double
        size(any)integer slice(array,integral,integral?)array sort(array,lambda)array
        soundex(string)string split(string,string)array sqrt(number)double
        startsWith(string,string)boolean subDays(datetime,integral)datetime
        subMonths(datetime,integral)datetime substring(string,integral,integral?)string
        substringIndex(string,string,integral)string tan(number)double tanh(number)double
        toBase64(string,string?)string toBinary(any)binary toBitSet(array)array
        toBoolean(string)boolean toByte(any,string?,string?)byte toDate(any,string?,string?)date
        toDecimal(any,integral?,integral?,string?,string?)decimal
        toDouble(any,string?,string?)double toFloat(any,string?,string?)float
        toInteger(any,string?,string?)integer toLong(any,string?,string?)long
        toShort(any,string?,string?)short toString(any,string?,string?)string
        toTimestamp(any,string?,string?)timestamp toUTC(timestamp,string?)timestamp
        translate(string,string,string)string trim(string,string?)string true()boolean
        unescape(string,string)string unfold(array)any unhex(string)binary union(array,array)array
        upper(string)string uuid()string weekOfYear(datetime)integer weeks(integer)long
        xor(boolean,boolean)boolean year(datetime)integer
    """,
    "schema": """
        byItem(any,string)any byName(string,string?)any byNames(array,string?)any
        byOrigin(string,string?)any byOrigins(array,string?)any byPath(string,string?)any
        byPosition(integer)any columnNames(string?,boolean?)array columns(string?)any
        expr(string)any hasColumn(string,string?)boolean hasPath(string,string?)boolean
        originColumns(string)any typeMatch(string,string)boolean
    """,
    "cache": """
        lookup(any*)any mlookup(any*)array output()any outputs()any
    """,
    "aggregate": """
        approxDistinctCount(any,double?)long avg(number)number avgIf(boolean,number)number
        collect(any)array collectUnique(any)array count(any?*)long countAll(any?*)long
        countDistinct(any*)long countAllDistinct(any*)long countIf(boolean,any?)long
        covariancePopulation(number,number)double
        covariancePopulationIf(boolean,number,number)double covarianceSample(number,number)double
        covarianceSampleIf(boolean,number,number)double first(any,boolean?)any
        isDistinct(any*)boolean kurtosis(number)double kurtosisIf(boolean,number)double
        last(any,boolean?)any max(any)any maxIf(boolean,any)any mean(number)number
        meanIf(boolean,number)number min(any)any minIf(boolean,any)any skewness(number)double
        skewnessIf(boolean,number)double stddev(number)double stddevIf(boolean,number)double
        stddevPopulation(number)double stddevPopulationIf(boolean,number)double
        stddevSample(number)double stddevSampleIf(boolean,number)double sum(number)number
        sumDistinct(number)number sumDistinctIf(boolean,number)number sumIf(boolean,number)number
        topN(any,long,integer)array variance(number)double varianceIf(boolean,number)double
        variancePopulation(number)double variancePopulationIf(boolean,number)double
        varianceSample(number)double varianceSampleIf(boolean,number)double
    """,
    "window": """
        cumeDist()double denseRank(any?*)integer lag(any,number?,any?)any lead(any,number?,any?)any
        nTile(integer?)integer rank(any?*)integer rowNumber()integer
    """,
}


class FlowFunction(NamedTuple):
    name: str
    kind: str
    parameters: tuple[str, ...]
    required: int
    repeats: bool = False
    result: str = "any"

    @property
    def python_name(self) -> str:
        name = snake_case(self.name)
        return f"{name}_" if keyword.iskeyword(name) else name

    def takes(self, count: int) -> bool:
        return count >= self.required and (self.repeats or count <= len(self.parameters))


def snake_case(name: str) -> str:
    """`toUTC` is `to_utc`, and `preSQLs` is `pre_sqls`."""
    return re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def _function(kind: str, name: str, listed: str, result: str) -> FlowFunction:
    types = listed.replace("?", "").replace("*", "").split(",") if listed else []
    required = len(types) - listed.count("?")
    return FlowFunction(name, kind, tuple(types), required, "*" in listed, result)


FUNCTIONS = {
    name.lower(): _function(kind, name, listed, result)
    for kind, signatures in _SIGNATURES.items()
    for name, listed, result in re.findall(r"(\w+)\((.*?)\)(\w+)", signatures)
}
"""The functions by lower-case name, as the language ignores their case."""


def kind_of_function(name: str) -> str | None:
    """Such as "aggregate" or "cache". None for a function that is not listed."""
    function = FUNCTIONS.get(name.lower())
    return function.kind if function else None
