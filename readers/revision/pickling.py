"""For `diff --base`: pickling a blueprint so that it loads without the project's own modules."""

import marshal
import pickle
from dataclasses import fields
from types import CodeType
from typing import Any

from ...model.blueprint import Blueprint
from ...model.nodes import Node, PythonOrigin
from ...model.resource import Resource

_OWN_NAME = __name__.partition(".")[0]
_PLAIN: tuple[type, ...] = (int, float, dict, list, tuple)


class PlainPickler(pickle.Pickler):
    """Writes the objects of the DSL and of the project as the plain ones that they stand for."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Node):
            return dict, (), None, None, iter(value.items())
        # A subclass may hold on to the project's functions, as a data flow's does.
        if isinstance(value, PythonOrigin):
            return PythonOrigin, (value.call_site,)
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        for model in (Resource, Blueprint):
            if isinstance(value, model):
                return model, tuple(getattr(value, f.name) for f in fields(model) if f.init)
        # Such as a member of the project's own enumeration.
        if type(value).__module__.partition(".")[0] != _OWN_NAME:
            if isinstance(value, str):
                return str, (str.__str__(value),)
            for plain in _PLAIN:
                if isinstance(value, plain):
                    return plain, (plain(value),)
        return NotImplemented
