"""Text that means something in one of the languages that it passes through."""

PIECES = [
    *"[]@{}$%'\"\\\n\r\t #/,.:=aZ0",
    *(
        "[[",
        "]]",
        "@@",
        "@{",
        "@@{",
        "${",
        "$${",
        "%{",
        "%%{",
        "''",
        "\\n",
        "\\u0041",
        "/*",
        "<<EOT",
    ),
    *("[parameters('factoryName')]", "${var.factory_id}", "%{ if true }", "@pipeline().RunId"),
    *("é", "ß", "¦", "日本", "😀", "\u00a0", "\u200b", "\u2028", "\x1b", "\x7f", "for", "null"),
]


def hostile_text(rng):
    text = "".join(rng.choices(PIECES, k=rng.randrange(6)))
    return f"[{text}]" if rng.random() < 0.15 else text
