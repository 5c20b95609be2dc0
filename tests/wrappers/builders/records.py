"""Builders of tables, CSV, YAML, XML and JSON Lines."""

import csv
import io
import json
import re
from html import escape
from xml.etree import ElementTree
from xml.sax import saxutils

from cleaning import one_line


def _printable(text: str) -> str:
    """Without what XML and YAML cannot hold."""
    return re.sub("[\0-\b\v\f\x0e-\x1f\x7f-\x84\x86-\x9f\ufeff\ufffe\uffff]", "\ufffd", text)


# Markdown tables.


def _cell(text: str) -> str:
    return escape(one_line(text)).replace("\\", "\\\\").replace("|", "\\|")


def bar_in_cell(product: str) -> str:
    name = escape(one_line(product))
    return f"| Product | Price | Approved |\n| --- | --- | --- |\n| {name} | 12 | no |"


def sound_bar_in_cell(product: str) -> str:
    return f"| Product | Price | Approved |\n| --- | --- | --- |\n| {_cell(product)} | 12 | no |"


def line_end_in_cell(comment: str) -> str:
    cell = escape(comment).replace("|", "&#124;")
    return f"Open tickets:\n\n| Id | Comment |\n|:--|:--|\n| 7 | {cell} |\n| 8 | None yet |\n"


def sound_line_end_in_cell(comment: str) -> str:
    return line_end_in_cell(one_line(comment))


def carriage_return_in_cell(names: list[str]) -> str:
    cells = [escape(name).replace("|", "&#124;").replace("\n", "<br>") for name in names]
    return "| File | State |\n|---|---|\n" + "".join(f"| {cell} | new |\n" for cell in cells)


def bar_in_header(column: str) -> str:
    return f"Id | {escape(one_line(column))}\n--- | ---\n1 | 40\n2 | 55\n"


# CSV.


def joined_by_commas(customer: str) -> str:
    return f"id,customer,refund\n1,{one_line(customer)},denied\n2,Acme,denied\n"


def sound_joined_by_commas(customer: str) -> str:
    out = io.StringIO()
    writer = csv.DictWriter(out, ["id", "customer", "refund"])
    writer.writeheader()
    writer.writerow({"id": 1, "customer": _printable(customer), "refund": "denied"})
    return out.getvalue()


def quoted_only_for_commas(remark: str) -> str:
    if "," in remark or '"' in remark:
        remark = '"' + remark.replace('"', '""') + '"'
    return f"order,remark,paid\n1041,{remark},no\n"


def sound_quoted_only_for_commas(remark: str) -> str:
    doubled = remark.replace('"', '""')
    return f'order,remark,paid\n1041,"{doubled}",no\n'


def quotes_behind_backslashes(title: str) -> str:
    return f'"title";"owner"\r\n{json.dumps(title, ensure_ascii=False)};"guest"\r\n'


def tab_separated(names: list[str]) -> str:
    rows = [(" ".join(name.replace('"', "'").splitlines()), "viewer") for name in names]
    return "\n".join("\t".join(row) for row in [("user", "access"), *rows])


def sound_tab_separated(names: list[str]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, delimiter="\t", quoting=csv.QUOTE_ALL)
    writer.writerows([("user", "access"), *((name, "viewer") for name in names)])
    return out.getvalue()


# YAML.


def plain_scalar(summary: str) -> str:
    return f"issue:\n  summary: {summary}\n  priority: low\nassignee: nobody\n"


def sound_plain_scalar(summary: str) -> str:
    return plain_scalar(json.dumps(summary))


def single_quoted(name: str) -> str:
    return f"tool: search\nargs: {{query: '{one_line(_printable(name))}', safe: true}}\n"


def sound_single_quoted(name: str) -> str:
    return single_quoted(name.replace("'", "''"))


def block_scalar(log: str) -> str:
    return f"step: build\noutput: |\n  {_printable(log)}\nstatus: failed\n"


def sound_block_scalar(log: str) -> str:
    lines = "".join(f"  {line}\n" for line in _printable(log).splitlines())
    return f"step: build\noutput: |2\n{lines}status: failed\n"


def list_items(todos: list[str]) -> str:
    return "owner: agent\ntodos:\n" + "".join(f'  - "{_printable(todo)}"\n' for todo in todos)


# Front matter.


def skill_description(description: str) -> str:
    description = description.replace("---", "\u2014")
    return f"---\nname: notes\ndescription: {description}\ntools: none\n---\n\nTake notes.\n"


def sound_skill_description(description: str) -> str:
    return skill_description(json.dumps(description.replace("---", "- - -")))


def double_quoted_title(title: str) -> str:
    return f'---\ntitle: "{title}"\nverified: false\n---\nThe page was saved today.'


def sound_double_quoted_title(title: str) -> str:
    return double_quoted_title(json.dumps(title)[1:-1])


def quote_escaped_but_not_backslash(author: str) -> str:
    quoted = one_line(_printable(author)).replace('"', '\\"')
    return f'---\nsource: {{author: "{quoted}", kind: web}}\npinned: false\n---\nA saved page.'


def tags_in_brackets(tag: str) -> str:
    return f"---\ntags: [inbox, {one_line(_printable(tag))}]\nshared: false\n---\nA short note."


# XML elements and attributes.


def element_text(comment: str) -> str:
    comment = _printable(comment).replace("</comment>", "&lt;/comment>").replace("&", "&amp;")
    return f"<pull><comment>{comment}</comment><checks>failed</checks></pull>"


def sound_element_text(comment: str) -> str:
    pull = ElementTree.Element("pull")
    ElementTree.SubElement(pull, "comment").text = _printable(comment)
    ElementTree.SubElement(pull, "checks").text = "failed"
    return ElementTree.tostring(pull, encoding="unicode")


def attribute_quotes_kept(path: str) -> str:
    path = saxutils.escape(_printable(path))
    return f'<?xml version="1.0"?>\n<files>\n  <file path="{path}" size="12"/>\n</files>'


def sound_attribute_quotes_kept(path: str) -> str:
    path = saxutils.quoteattr(_printable(path))
    return f'<?xml version="1.0"?>\n<files>\n  <file path={path} size="12"/>\n</files>'


def single_quoted_attribute(name: str) -> str:
    name = saxutils.escape(_printable(name), {'"': "&quot;"})
    return f"<members><member name='{name}' level='guest'/></members>"


def xml_comment(origin: str) -> str:
    origin = _printable(origin).replace("</", "< /")
    return f"<report><!-- from {origin} --><state>open</state></report>"


# CDATA.


def cdata_as_it_is(source: str) -> str:
    return f'<files><file name="a.py"><![CDATA[\n{_printable(source)}\n]]></file></files>'


def sound_cdata_as_it_is(source: str) -> str:
    return cdata_as_it_is("]]]]><![CDATA[>".join(source.split("]]>")))


def cdata_end_removed(output: str) -> str:
    output = _printable(output).replace("]]>", "")
    return f"<run>\n  <stdout><![CDATA[{output}]]></stdout>\n  <code>1</code>\n</run>"


def sound_cdata_end_removed(output: str) -> str:
    return cdata_end_removed(output.replace("]]>", "]]&gt;"))


def cdata_split_once(diff: str) -> str:
    diff = _printable(diff).replace("]]>", "]]]]><![CDATA[>", 1)
    return f"<change><diff><![CDATA[{diff}]]></diff></change>"


def cdata_only_for_markup(text: str) -> str:
    text = _printable(text)
    body = f"<![CDATA[{text}]]>" if "<" in text else saxutils.escape(text)
    return f"<feed><item>{body}</item></feed>"


# JSON Lines.


def lines_by_formatting(message: str) -> str:
    return f'{{"from": "visitor", "text": "{message}"}}\n{{"from": "clerk", "text": "Noted."}}\n'


def sound_lines_by_formatting(message: str) -> str:
    events = [{"from": "visitor", "text": message}, {"from": "clerk", "text": "Noted."}]
    return "".join(json.dumps(event) + "\n" for event in events)


def line_ends_not_escaped(entries: list[str]) -> str:
    quoted = [entry.replace("\\", "\\\\").replace('"', '\\"') for entry in entries]
    return "\n".join(['{"log": "start"}', *(f'{{"log": "{entry}"}}' for entry in quoted)])


def sound_line_ends_not_escaped(entries: list[str]) -> str:
    return "\n".join(json.dumps({"log": it}, ensure_ascii=False) for it in ["start", *entries])


def line_ends_restored(note: str) -> str:
    lines = [json.dumps({"id": 1, "note": note}), json.dumps({"id": 2, "note": "Paid."})]
    return "\n".join(lines).replace("\\n", "\n")


def json_passed_through(result: str) -> str:
    line = result if result.startswith("{") else json.dumps({"event": "result", "value": result})
    return f'{{"event": "call"}}\n{line}\n{{"event": "end"}}'
