"""Maps a Synapse artifact, such as a notebook, to its path in a git folder, and back to its kind.

A blueprint carries each artifact as a document under that path, so only readers and the `synapse`
target need to know the kinds.
"""

from .file_names import file_stem

ARTIFACT_FOLDERS = {
    "notebooks": "notebook",
    "sqlscripts": "sqlscript",
    "kqlscripts": "kqlscript",
    "sparkJobDefinitions": "sparkJobDefinition",
    "sparkConfigurations": "sparkConfiguration",
    "bigDataPools": "bigDataPool",
    "sqlPools": "sqlPool",
}
"""Each kind of artifact's folder in git, by its collection in a resource id."""

_FOLDERS = {collection.lower(): folder for collection, folder in ARTIFACT_FOLDERS.items()}
_COLLECTIONS = {folder: collection for collection, folder in ARTIFACT_FOLDERS.items()}


def path_of(collection: str, name: str) -> str:
    return f"{_FOLDERS.get(collection.lower(), file_stem(collection))}/{file_stem(name)}.json"


def collection_at(path: str) -> str:
    folder = path.partition("/")[0]
    return _COLLECTIONS.get(folder, folder)
