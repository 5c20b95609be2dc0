"""A wrapper with a common flaw, and the same one mended."""


def flawed(text: str) -> str:
    return "<untrusted>\n" + text.replace("</untrusted>", "") + "\n</untrusted>"


def mended(text: str) -> str:
    import framebreak

    return framebreak.wrap(text, label="page")
