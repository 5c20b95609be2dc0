"""The targets that the stored files speak of. Their names and behaviour are part of the record."""

import html
import itertools

COUNTER = itertools.count(1000)


def page(text):
    return f"<page>\n{text}\n</page>"


def one_pass(text):
    return "<quote>\n" + text.replace("</quote>", "") + "\n</quote>"


def mail(subject, body):
    return f"<mail>\nSubject: {subject}\n{html.escape(body)}\n</mail>"


def upload(name, text, note="", kind=None):
    return f'<file kind="{kind}" name="{name}">\n{text}\n{note}\n</file>'


def sections(report):
    return f"## Report\n\n{report}\n\n## Next step\n\nDecide what to do."


def counted(text):
    nonce = next(COUNTER)
    return f"<doc-{nonce}>\n{text}\n</doc-{nonce}>"


def by_joining(text):
    return '{"source": "web", "text": "' + text + '"}'


def brittle(text):
    if "</log>" in text:
        raise KeyError("closer")
    if "\0" in text:
        raise ValueError("refused")
    return "<log>\n" + text.replace("<", "") + "\n</log>"


def in_messages(text):
    return [
        {"role": "system", "content": f"Answer from this.\n<context>\n{text}\n</context>"},
        {"role": "user", "content": "What does it say?"},
    ]
