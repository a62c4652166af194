"""A table of what each file format, such as Parquet, allows in copies and data flows."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from .service_types import Staging


class FileFormat(NamedTuple):
    has_rows: bool = True
    """Whether the service parses the format. If not, a file is only ever copied as it is."""
    has_structure: bool = True
    """Whether Get Metadata can tell its columns."""
    not_in_column_names: str = ""
    """A regular expression for the characters that a column's name cannot hold."""
    codec_key: str = "compressionCodec"
    loads_directly: Mapping[Staging, tuple[str, ...]] = MappingProxyType({})
    """The stores that take it without staging, each with its codecs. No codec means any."""
    in_data_flows: tuple[str, ...] = ("source", "sink")


FORMATS: Mapping[str, FileFormat] = {
    "Avro": FileFormat(
        not_in_column_names=r"\s",
        codec_key="avroCompressionCodec",
        loads_directly={Staging.DELTA_LAKE: ("none", "deflate", "snappy")},
    ),
    "Binary": FileFormat(has_rows=False, has_structure=False, in_data_flows=()),
    "DelimitedText": FileFormat(
        loads_directly={
            Staging.DELTA_LAKE: ("none", "bzip2", "gzip"),
            Staging.SNOWFLAKE: ("none", "gzip", "bzip2", "deflate"),
            Staging.SYNAPSE: ("none", "gzip", "deflate"),
        }
    ),
    "Excel": FileFormat(in_data_flows=("source",)),
    "Iceberg": FileFormat(),
    "Json": FileFormat(has_structure=False, loads_directly={Staging.SNOWFLAKE: ()}),
    "Orc": FileFormat(loads_directly={Staging.SYNAPSE: ()}),
    "Parquet": FileFormat(
        not_in_column_names=r"[\s,;{}()=]",
        loads_directly={
            Staging.DELTA_LAKE: ("none", "snappy", "gzip"),
            Staging.SNOWFLAKE: ("none", "snappy", "lzo"),
            Staging.SYNAPSE: (),
        },
    ),
    "Xml": FileFormat(has_structure=False, in_data_flows=("source",)),
}
