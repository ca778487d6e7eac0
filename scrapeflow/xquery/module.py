"""The query that Saxon gets: the user's, as a function of many rows, with the helpers beside it.

Its arguments are the numbered nodes of each document, and the rows as JSON. See `exchange` for the
other side of `sf:read` and `sf:write`. A form is sealed in a function, since as a map it would answer
`?url` with nothing; only Python can work out its request.
"""

from collections.abc import Sequence

from scrapeflow.markup.xml_writer import HTML_PREFIXES
from scrapeflow.markup.xpath.tokens import Tokens, written_for_saxon

_EXCHANGE = """
declare variable $sf:marks as xs:string external;
declare variable $sf:quote as xs:string := substring($sf:marks, 1, 1);
declare variable $sf:tag as xs:string := substring($sf:marks, 2, 1);
declare variable $sf:comma as xs:string := concat($sf:quote, ',', $sf:quote);
declare function sf:sealed($sealed-form as map(*)) {
  function($key as xs:hexBinary) as map(*) { $sealed-form }
};
declare function sf:read($docs, $value) {
  typeswitch ($value)
  case xs:double return $docs[1](xs:integer($value))
  case xs:string | xs:boolean | empty-sequence() return $value
  case map(*) return map:merge(map:for-each($value, function($k, $v) { map:entry($k, sf:read($docs, $v)) }))
  default return switch ($value(1))
    case 'integer' return xs:integer($value(2))
    case 'decimal' return xs:decimal($value(2))
    case 'array' return array:for-each($value(2), function($v) { sf:read($docs, $v) })
    case 'form' return sf:sealed(map { $sf:tag: sf:read($docs, $value(2)) })
    case 'untyped' return xs:untypedAtomic($value(2))
    case 'double' return xs:double($value(2))
    case 'date' return xs:date($value(2))
    case 'dateTime' return xs:dateTime($value(2))
    default return $docs[xs:integer($value(2))](xs:integer($value(3)))
};
declare function sf:tagged($kind as xs:string, $text as xs:string) as xs:string {
  concat('{', $sf:quote, $sf:tag, $sf:quote, ':[', $sf:quote, $kind, $sf:comma, $text, $sf:quote, ']}')
};
declare function sf:write-value($docs, $items) as xs:string {
  if (empty($items)) then 'null' else if (empty($items[2])) then sf:write($docs, $items)
  else sf:write-list($docs, $items)
};
declare function sf:write-list($docs, $items) as xs:string {
  concat('[', string-join($items ! sf:write($docs, .), ','), ']')
};
declare function sf:write($docs, $item) as xs:string {
  typeswitch ($item)
  case xs:string return concat($sf:quote, $item, $sf:quote)
  case map(*) return if (map:size($item) eq 0) then '{}' else sf:tagged('map', string-join(
    map:keys($item) ! (., let $value := $item(.) return
      if ($value instance of xs:string or $value instance of attribute()) then $value
      else concat(substring($sf:marks, 3, 1), sf:write-value($docs, $value), substring($sf:marks, 4, 1))),
    $sf:comma))
  case xs:untypedAtomic | attribute() | text() return concat($sf:quote, $item, $sf:quote)
  case xs:integer | xs:boolean return string($item)
  case xs:decimal return sf:tagged('decimal', string($item))
  case element() | document-node() return
    let $number := (for $d at $n in $docs where $d(1) is root($item) return $n)
    return if ($number) then sf:tagged('node', concat($number, ' ', generate-id($item)))
    else if ($item instance of element() or count($item/*) = 1) then
      sf:tagged('xml', serialize(($item/self::*, $item/*)[1]))
    else concat($sf:quote, $item, $sf:quote)
  case array(*) return
    concat('[', string-join((1 to array:size($item)) ! sf:write-value($docs, $item(.)), ','), ']')
  case xs:double | xs:float return sf:tagged('double', string($item))
  case xs:date return sf:tagged('date', string($item))
  case xs:dateTime return sf:tagged('dateTime', string($item))
  case function(xs:hexBinary) as map(*) return sf:write($docs, $item(xs:hexBinary('')))
  case function(*) return error((), 'a function is no value; call it')
  default return concat($sf:quote, $item, $sf:quote)
};
"""

_HELPERS = r"""
declare function sf:assign($name, $value) { map { $sf:tag: ['assign', $name, array { $value }] } };
declare function sf:form($form) { sf:form($form, ()) };
declare function sf:form($form as element()*, $fields) {
  $form ! sf:sealed(map { $sf:tag: ['form', ., array { $fields ! sf:plain(.) }] })
};
declare function sf:join($items) { string-join($items, ' ') };
declare function sf:join($items, $separator as xs:string) { string-join($items, $separator) };
declare function sf:resolve-uri($link as xs:string?, $base) {
  if (empty($link) or matches($link, '^\s*[A-Za-z][A-Za-z0-9+.-]*:')) then $link ! normalize-space()
  else if ($base) then string(resolve-uri(normalize-space($link), $base))
  else error((), 'the page has no address to resolve "' || $link
    || '" against; set "base_url", or --base-url in a query')
};
declare function sf:extract($text, $regex) { sf:extract($text, $regex, 0, '') };
declare function sf:extract($text, $regex, $groups) { sf:extract($text, $regex, $groups, '') };
declare function sf:extract($text as item()?, $regex as xs:string, $groups as xs:integer*, $flags) {
  let $size := count($groups) + 1
  let $marked := replace(
    string($text), '(?Ud)(?!\A\z)(?:' || replace($regex, '(?P<', '(?<', 'q') || ')',
    '&#xFDD0;' || string-join($groups ! ('$' || . || '&#xFDD0;')), translate($flags, '*', '') || ';j')
  let $found := tokenize($marked, '&#xFDD0;')[position() mod $size ne 1]
  return if (contains($flags, '*')) then $found
    else (1 to $size - 1) ! (let $n := . return string($found[$n]))
};
declare function sf:json($text as xs:string?) {
  json-to-xml($text, map { 'duplicates': 'retain' })/* ! sf:from-json(.)
};
declare function sf:from-json($node) {
  switch (local-name($node))
  case 'map' return map:merge($node/* ! map:entry(string(@key), sf:from-json(.)),
    map { 'duplicates': 'use-last' })
  case 'array' return array:join($node/* ! [sf:from-json(.)])
  case 'number' return if (matches($node, '[eE]')) then xs:double($node)
    else if (contains($node, '.')) then xs:decimal($node) else xs:integer($node)
  case 'boolean' return xs:boolean($node)
  case 'null' return ()
  default return string($node)
};
declare function sf:plain($value) {
  typeswitch ($value)
  case empty-sequence() | xs:anyAtomicType return $value
  case node() return string($value)
  case map(*) return map:merge(map:for-each($value, function($k, $v) { map:entry($k, sf:plain($v)) }))
  case array(*) return array:for-each($value, sf:plain#1)
  case function(xs:hexBinary) as map(*) return error((), '$sealed-form')
  case function(*) return error((), 'a function is no value; call it')
  default return array { $value ! sf:plain(.) }
};
declare function sf:serialize-json($value) {
  serialize(sf:plain($value), map { 'method': 'json', 'use-character-maps': map { '/': '/' } })
};
declare function sf:outer-xml($node as node()?) {
  replace(serialize($node), ' xmlns:[^=]+="HTML_PREFIXES[^"]*"', '')
};
declare function sf:inner-xml($node as node()?) { string-join($node/node() ! sf:outer-xml(.)) };
declare function sf:inner-html($node as node()?) { string-join($node/node() ! sf:outer-html(.)) };
declare function sf:escaped($text as xs:string) {
  $text => replace('&amp;', '&amp;amp;', 'q') => replace('<', '&amp;lt;', 'q')
  => replace('>', '&amp;gt;', 'q') => replace('&#160;', '&amp;nbsp;', 'q')
};
declare function sf:outer-html($node as node()?) as xs:string {
  typeswitch ($node)
  case element() return concat(
    '<', name($node),
    string-join($node/@* ! concat(' ', name(), '="', replace(sf:escaped(.), '"', '&amp;quot;', 'q'), '"')),
    '>',
    if (empty($node/node()) and name($node) = ('area', 'base', 'br', 'col', 'embed', 'hr', 'img', 'input',
      'link', 'meta', 'param', 'source', 'track', 'wbr')) then ''
    else concat(sf:inner-html($node), '</', name($node), '>'))
  case document-node() return sf:inner-html($node)
  case comment() return concat('<!--', $node, '-->')
  case text() return
    if (name($node/..) = ('script', 'style', 'xmp', 'iframe', 'noembed', 'noframes', 'plaintext'))
    then string($node) else sf:escaped($node)
  default return string($node)
};
""".replace("HTML_PREFIXES", HTML_PREFIXES)


def build_query(declarations: Sequence[Tokens], body: Tokens, variables: Sequence[str]) -> str:
    """All that we add stays on the user's own lines, so that errors name the right one."""
    version = [tokens for tokens in declarations if tokens[0].text == "xquery"]
    local = _local_variables(declarations)
    kept = [tokens for tokens in declarations if tokens not in version and tokens not in local]
    pieces = ['declare namespace sf = "urn:scrapeflow";']
    pieces += [f"{written_for_saxon(tokens)};" for tokens in kept]
    uses_helpers = any(token.text.startswith("sf:") for tokens in (*declarations, body) for token in tokens)
    pieces.append(" ".join((_EXCHANGE + _HELPERS * uses_helpers).split()))
    pieces.append("function($sf:docs, $sf:text) { let $sf:rows := parse-json($sf:text) return")
    pieces.append("concat('[', string-join(")
    pieces += [
        f"let $sf:shared{n} := $sf:rows({n + 2})(1)?* ! sf:read($sf:docs, .)" for n in range(len(variables))
    ]
    pieces.append("for $sf:row in 1 to array:size($sf:rows(1))")
    pieces += [
        f"let ${name} := if (array:size($sf:rows({n + 2})) = 1) then $sf:shared{n}"
        f" else $sf:rows({n + 2})($sf:row)?* ! sf:read($sf:docs, .)"
        for n, name in enumerate(variables)
    ]
    pieces.append("return sf:write-list($sf:docs, sf:read($sf:docs, $sf:rows(1)($sf:row)) ! (")
    pieces += [f"let {written_for_saxon(tokens[2:])} return" for tokens in local]
    pieces.append(f"({written_for_saxon(body)}))), ','), ']') }}")
    return " ".join(pieces)


def _local_variables(declarations: Sequence[Tokens]) -> list[Tokens]:
    """The declared variables that no function needs. As `let` clauses, they can read the document."""
    local: list[Tokens] = []
    needed: set[str] = set()
    variables = [tokens for tokens in declarations if len(tokens) > 3 and tokens[1].text == "variable"]
    for tokens in [*(t for t in declarations if t not in variables), *reversed(variables)]:
        if tokens in variables and tokens[2].text not in needed and all(t.text != "external" for t in tokens):
            local.insert(0, tokens)
        else:
            needed.update(token.text for token in tokens if token.role == "variable")
    return local
