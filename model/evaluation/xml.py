"""Evaluating `xml()` and `xpath()`, and converting XML to JSON. Entities are never resolved."""

import re
from typing import Any

from ..nodes import JsonObject
from .context import implements
from .values import bytes_of, content, print_json, print_text, utf8

_MEDIA_TYPE = "application/xml;charset=utf-8"
_DECLARATION = re.compile(r"\s*<\?xml\s([^>]*?)\s*\?>")
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*["']([^"']*)["']""")
_MARKUP = re.compile(
    r"""<!--.*?-->|<!\[CDATA\[.*?]]>|<\?.*?\?>|(<[^/](?:[^>"']|"[^"]*"|'[^']*')*+>)""", re.DOTALL
)


def is_xml(value: Any) -> bool:
    return bytes_of(value) is not None and "xml" in str(value["$content-type"])


@implements("xml")
def _xml(value: Any) -> JsonObject:
    if isinstance(value, dict) and bytes_of(value) is None:
        value = _document_from_json(value)
    text = print_text(value)
    declaration = _DECLARATION.match(text)
    opening = f"<?xml {declaration[1]}?>" if declaration else ""
    return content(utf8(opening + _print(_parse(text))), _MEDIA_TYPE)


@implements("xpath")
def _xpath(document: JsonObject, path: str) -> Any:
    from lxml import etree

    if not is_xml(document):
        raise ValueError("it takes the result of xml()")
    # A relative path starts at the document, where lxml would start at its root element.
    anchored = f"/{path}" if re.match(r"(?!text\(|node\()[\w*-]+\s*(?:$|[/\[])", path) else path
    try:
        result = _parse(print_text(document)).getroottree().xpath(anchored)
    except etree.XPathError as error:
        raise ValueError(f"the path is wrong: {error}") from None
    if isinstance(result, list):
        return [_selected(node) for node in result]
    return str(result) if isinstance(result, str) else result


def xml_to_json(document: JsonObject) -> JsonObject:
    text = print_text(document)
    root, declaration = _parse(text), _DECLARATION.match(text)
    header = {f"@{k}": v for k, v in _ATTRIBUTE.findall(declaration[1])} if declaration else None
    return ({"?xml": header} if header else {}) | {_name(root, root.tag): _to_json(root)}


def _parse(text: str) -> Any:
    from lxml import etree

    if "<!DOCTYPE" in text:
        raise ValueError("XML with a document type is refused")
    parser = etree.XMLParser(resolve_entities=False, strip_cdata=False)
    try:
        root = etree.fromstring(_DECLARATION.sub("", text, count=1), parser)
    except etree.XMLSyntaxError as error:
        raise ValueError(f"the text is not XML: {error.msg}") from None
    # .NET drops white space between tags, and tells <a/> from <a></a>.
    tags = [match[1] for match in _MARKUP.finditer(text) if match[1]]
    for element, tag in zip(root.iter("*"), tags, strict=False):
        if not (element.text or "").strip():
            element.text = None if len(element) or tag.endswith("/>") else ""
        if not (element.tail or "").strip():
            element.tail = None
    return root


def _print(element: Any) -> str:
    from lxml import etree

    text = etree.tostring(element, encoding="unicode", with_tail=False)
    return _MARKUP.sub(lambda m: re.sub("/>$", " />", m[1]) if m[1] else m[0], text)


def _selected(node: Any) -> Any:
    if not isinstance(node, str):
        return content(utf8(_print(node)), _MEDIA_TYPE)
    name = getattr(node, "attrname", None)
    return f'{name}="{node}"' if name else str(node)


def _name(element: Any, qualified: str) -> str:
    namespace, _, local = qualified.lstrip("{").rpartition("}")
    prefix = next((p for p, uri in element.nsmap.items() if p and uri == namespace), None)
    return f"{prefix}:{local}" if prefix else local


def _to_json(element: Any) -> Any:
    parent = element.getparent()
    inherited = {} if parent is None else parent.nsmap
    own = {prefix: uri for prefix, uri in element.nsmap.items() if inherited.get(prefix) != uri}
    members: JsonObject = {f"@xmlns:{p}" if p else "@xmlns": uri for p, uri in own.items()}
    members |= {f"@{_name(element, key)}": value for key, value in element.attrib.items()}
    is_cdata = bool(element.text) and _print(element).partition(">")[2].startswith("<![CDATA[")
    if not members and not len(element) and not is_cdata:
        return element.text
    groups: dict[str, list[Any]] = {}
    if element.text:
        groups["#cdata-section" if is_cdata else "#text"] = [element.text]
    for child in element:
        if isinstance(child.tag, str):
            groups.setdefault(_name(child, child.tag), []).append(_to_json(child))
        if child.tail:
            groups.setdefault("#text", []).append(child.tail)
    return members | {name: items if len(items) > 1 else items[0] for name, items in groups.items()}


def _document_from_json(value: JsonObject) -> str:
    roots = {name: child for name, child in value.items() if name != "?xml"}
    if len(roots) != 1:
        raise ValueError("the object must have exactly one property, the root")
    header = f"<?xml{_attributes(value['?xml'])}?>" if isinstance(value.get("?xml"), dict) else ""
    return header + _element(*roots.popitem())


def _element(name: str, value: Any) -> str:
    if isinstance(value, list):
        return "".join(_element(name, item) for item in value)
    if name == "#text":
        return _escaped(value)
    if name == "#cdata-section":
        return f"<![CDATA[{value}]]>"
    if not isinstance(value, dict):
        return f"<{name}/>" if value is None else f"<{name}>{_escaped(value)}</{name}>"
    inner = "".join(_element(key, child) for key, child in value.items() if key[:1] != "@")
    return f"<{name}{_attributes(value)}" + (f">{inner}</{name}>" if inner else "/>")


def _attributes(members: JsonObject) -> str:
    return "".join(f' {k[1:]}="{_escaped(v)}"' for k, v in members.items() if k[:1] == "@")


def _escaped(value: Any) -> str:
    from html import escape

    return escape(value if isinstance(value, str) else print_json(value))
