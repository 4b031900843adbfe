import numpy as np
import pytest
from PIL import Image

import grx
from grx.files import Reader
from tests.ink.shapes import arc, census, centre_line, dense, gap

PEN = 'stroke="black" stroke-width="3" fill="none"'
L = [np.array([(10, -10), (10, -90), (70, -90)])]
RING = [arc(50, -50, 30)]


@pytest.fixture
def svg(tmp_path):
    def write(body, head=""):
        spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
        (tmp_path / "a.svg").write_text(f'{head}<svg {spaces} viewBox="0 0 100 100">{body}</svg>')
        return tmp_path / "a.svg"

    return write


@pytest.fixture
def inkml(tmp_path):
    def strokes(body):
        (tmp_path / "a.inkml").write_text(f'<ink xmlns="http://www.w3.org/2003/InkML">\n{body}</ink>')
        return [stroke.tolist() for stroke in Reader().items(tmp_path / "a.inkml")[0].strokes]

    return strokes


@pytest.mark.parametrize(
    "body, expected",
    [
        (f'<path d="M10 10V90H70" {PEN}/>', L),
        (f'<path d="m10,10c0,20 0,60 0,80q30,0 60,0" {PEN}/>', L),
        ('<path d="M10 10L10 90L70 90"/>', L),
        ('<polyline points="10,10 10,90 70,90" stroke="red"/>', L),
        (f'<g {PEN}><line x1="10" y1="10" x2="10" y2="90"/><a><path d="M70 90H10"/></a></g>', L),
        (
            f'<g transform="translate(10 90)">'
            f'<path transform="rotate(-90) scale(2)" d="M40 0H0V30" {PEN}/></g>',
            L,
        ),
        ('<style>.p{stroke:blue;fill:none}</style><path class="p" d="M10 10V90H70"/>', L),
        (f'<defs><path id="p" d="M0 0V80H60" {PEN}/></defs><use xlink:href="#p" x="10" y="10"/>', L),
        (f'<symbol id="p"><path d="M0 0V80H60" {PEN}/></symbol><use href="#p" x="10" y="10"/>', L),
        (f'<rect width="100%" height="100%" fill="#fff"/><path d="M10 10V90H70" {PEN}/>', L),
        ('<rect width="100" height="100"/><path d="M10 10V90H70" stroke="white" fill="none"/>', L),
        (
            f'<path d="M10 10V90H70" {PEN}/><text x="50" y="50">1</text>'
            f'<path d="M0 0H9" {PEN} display="none"/>',
            L,
        ),
        (
            f'<path d="M10 10V90H70" {PEN}/><marker><circle r="9" {PEN}/></marker>'
            '<circle r="9" opacity="0"/>',
            L,
        ),
        ('<path d="M7 7H13V87H73V93H7Z"/>', L),
        ('<path d="M7 7H13V87H73V93H7Z" fill="black" stroke="black" stroke-width=".3"/>', L),
        ('<path d="M10 10V90H70" stroke="white" fill="none"/>', L),
        (f'<rect width="100" height="100" fill="white" stroke="white"/><path d="M10 10V90H70" {PEN}/>', L),
        ('<rect width="100" height="100" rx="8"/><path d="M10 10V90H70" stroke="#ff0" fill="none"/>', L),
        (f'<path d="M10 10V90H70" {PEN}/><path d="M40 10L90 60" stroke="white"/>', L),
        (f'<path d="M10 10V90H70" {PEN}/><path d="M400 10L900 60" {PEN}/>', L),
        (f'<g {PEN}><path d="M10 10V90H70" stroke="inherit" style="stroke-width: inherit"/></g>', L),
        ('<style>path{stroke:red;fill:none !important}</style><path d="M10 10V90H70"/>', L),
        ('<path d="M47 7h6v86h-6z"/><path d="M48 40h3v3h-3z"/>', [np.array([(50, -10), (50, -90)])]),
        ('<circle cx="50" cy="50" r="33"/><circle cx="50" cy="50" r="27" fill="white"/>', RING),
        (f'<circle cx="50" cy="50" r="30" {PEN}/>', RING),
        (f'<path d="M20 50A30 30 0 1 1 80 50A30 30 0 1 1 20 50" {PEN}/>', RING),
        (f'<ellipse cx="25" cy="50" rx="15" ry="30" transform="scale(2 1)" {PEN}/>', RING),
        (
            '<path fill-rule="evenodd" d="M17 50a33 33 0 0 1 66 0a33 33 0 0 1-66 0z'
            'M23 50a27 27 0 0 1 54 0a27 27 0 0 1-54 0z"/>',
            RING,
        ),
        (f'<rect x="10" y="10" width="60" height="80" {PEN}/>', [np.r_[L[0], [(70, -10), (10, -10)]]]),
        (
            f'<circle cx="50" cy="20" r="3"/><path d="M50 40V90" {PEN}/>',
            [np.array([(50, -20)]), np.array([(50, -40), (50, -90)])],
        ),
    ],
)
def test_svg_gives_its_centre_lines(svg, body, expected):
    assert gap(centre_line(grx.read(svg(body))), dense(expected)) < 1


def test_svg_keeps_the_stroke_width(svg):
    graph = grx.read(svg(f'<path d="M10 10H40" transform="scale(2)" {PEN}/>'))
    assert graph.edge_attributes[0]["width"] == pytest.approx(6, abs=0.2)


def test_an_internal_dtd_is_accepted_but_nested_entities_are_not(svg):
    body = f'<path d="M10 10V90H70" {PEN}/>'
    assert census(grx.read(svg(body, "<!DOCTYPE svg [<!ATTLIST path kind CDATA #IMPLIED>]>"))) == (
        2,
        0,
        1,
        0,
        0,
    )
    with pytest.raises(grx.GrxError, match="entities"):
        grx.read(svg(body, '<!DOCTYPE svg [<!ENTITY a "b"><!ENTITY c "&a;&a;">]>'))


@pytest.mark.parametrize("body", ["<text>A</text>", '<rect width="100" height="100" fill="white"/>'])
def test_an_svg_without_ink_is_blank(svg, body):
    with pytest.warns(grx.GrxWarning, match="shows no ink"):
        assert len(grx.read(svg(body))) == 0


@pytest.mark.parametrize("size", ["auto", "1em", "100%", "100px"])
def test_a_size_that_is_left_to_a_web_page_is_the_view_box(tmp_path, size):
    root = f'<svg width="{size}" height="{size}" viewBox="0 0 100 100">'
    (tmp_path / "a.svg").write_text(f'{root}<path d="M10 10V90H70" {PEN}/></svg>')
    assert gap(centre_line(grx.read(tmp_path / "a.svg")), dense(L)) < 1


def test_a_non_scaling_stroke_keeps_its_width(tmp_path):
    path = f'<path d="M.1 .1H.9" vector-effect="non-scaling-stroke" {PEN}/>'
    (tmp_path / "a.svg").write_text(f'<svg width="100" height="100" viewBox="0 0 1 1">{path}</svg>')
    assert grx.read(tmp_path / "a.svg").edge_attributes[0]["width"] == pytest.approx(3, abs=0.2)


@pytest.mark.parametrize(
    "body, message",
    [
        ("<path", "line 1, column"),
        (f'\n<path d="M10 10L20" {PEN}/>', "line 2: .*malformed"),
        (f'\n<path d="M10 10L20 20 oops 30 30" {PEN}/>', "line 2: .*malformed"),
        (f'\n<path d="M0 0L1e999 0" {PEN}/>', "finite"),
        ('<image href="a.png" width="9" height="9"/>', "embedded image"),
        ('<g id="a"><use href="#a"/></g>', "past the limit"),
        (
            "".join(f'<g id="g{i}">' + f'<use href="#g{i - 1}"/>' * 9 + "</g>" for i in range(12)),
            "past the limit",
        ),
    ],
)
def test_a_bad_svg_is_named(svg, body, message):
    with pytest.raises(grx.GrxError, match=rf"a\.svg: .*{message}"):
        grx.read(svg(body))


def channels(*names):
    return "<traceFormat>" + "".join(f'<channel name="{name}"/>' for name in names) + "</traceFormat>"


@pytest.mark.parametrize(
    "body",
    [
        "<trace>10 20, 13 18, 18 17, 25 17</trace>",
        "<trace>\n10.0\t2e1 7,13 18 7,\n18 17 7,25 17 7,\n</trace>",
        "<trace>10 20,'3'-2,5-1,7 0</trace>",
        "<trace>10 20,'3'-2,\"2\"1,2 1</trace>",
        "<trace>10 20,'3'-2,\"2!17,* *</trace>",
        "<trace>#A #14 T,13 18 F,18 17 ?,25 17 *</trace>",
        channels("T", "Y", "X") + "<trace>0 20 10,1 18 13,2 17 18,3 17 25</trace>",
        f'<definitions><context xml:id="c"><inkSource>{channels("F", "X", "Y")}</inkSource></context>'
        '</definitions><traceGroup contextRef="#c">'
        "<trace>0 10 20,1 13 18,2 18 17,3 25 17</trace></traceGroup>",
        '<traceFormat><channel name="X"/><channel name="Y" orientation="-ve"/></traceFormat>'
        "<trace>10 -20,13 -18,18 -17,25 -17</trace>",
        '<context><channelProperty channel="X" name="resolution" value="10" units="1/cm"/>'
        '<channelProperty channel="Y" name="resolution" value="2" units="1/mm"/></context>'
        "<trace>10 40,13 36,18 34,25 34</trace>",
        '<trace type="penUp">0 0,1 1</trace><trace>10 20,13 18,18 17,25 17</trace>',
        '<definitions><trace xml:id="t">10 20,13 18,18 17,25 17</trace></definitions>'
        '<traceView traceDataRef="#t"/>',
        '<trace id="0">10 20,13 18,18 17,25 17</trace><traceGroup><traceView traceDataRef="0"/></traceGroup>',
    ],
)
def test_inkml_spellings_of_one_stroke(inkml, body):
    assert inkml(body) == [[[10, -20], [13, -18], [18, -17], [25, -17]]]


@pytest.mark.parametrize(
    "body, message",
    [
        ("<trace>1 2, 3</trace>", "line 2: sample 2"),
        ("<trace>1 2, 3 four</trace>", "line 2: sample 2"),
        ("<trace>1 2, nan 4</trace>", "line 2: sample 2"),
        ("<trace>1,5 2,5</trace>", "line 2: sample 1"),
        (channels("A", "B"), "no channels X and Y"),
    ],
)
def test_a_bad_inkml_is_named(inkml, body, message):
    with pytest.raises(grx.GrxError, match=message):
        inkml(body)


def test_difference_coded_ink_from_word(data):
    (stroke,) = Reader().items(data / "files/word.inkml")[0].strokes
    assert stroke[:3].tolist() == [[2561, -1], [2532, -36], [2505, -73]]


def test_a_trace_without_commas_is_not_taken_for_a_dot(tmp_path):
    samples = "\n".join(f"{x} {2 * x}" for x in range(20))
    (tmp_path / "a.inkml").write_text(f"<ink><trace>{samples}</trace></ink>")
    with pytest.raises(grx.GrxError, match="line 1: the samples of a trace must be separated by commas"):
        grx.read(tmp_path / "a.inkml")


STROKE = f'<path d="M10 10V90H70" {PEN}/>'


@pytest.mark.parametrize(
    "body",
    [
        '<linearGradient id="g"><stop stop-color="#fff"/><stop offset="1" stop-color="#eee"/>'
        f'</linearGradient><rect width="100" height="100" fill="url(#g)"/>{STROKE}',
        f'<path d="M0 0H100V100H0z" opacity=".01"/>{STROKE}',
        f'<rect width="100" height="100" fill="rgb(255 255 255)"/>{STROKE}',
        '<path class="a" d="M10 10V90H70"/><style>.a{fill:none;stroke:#000;stroke-width:3}</style>',
        f'<switch><foreignObject requiredExtensions="x"/>{STROKE}<path d="M0 50H90" {PEN}/></switch>',
        f'<symbol id="s" viewBox="0 0 200 200"><path d="M20 20V180H140" {PEN}/></symbol>'
        '<use href="#s" width="100" height="100"/>',
        f'<path d="M40 10L90 60" {PEN}/><rect width="100" height="100" fill="white"/>{STROKE}',
        f'<g opacity="0"><path d="M40 10L90 60" {PEN}/></g>{STROKE}',
        f'<style>g > .x{{display:none}}</style><g><path class="x" d="M40 10L90 60" {PEN}/></g>{STROKE}',
        f'<filter id="f"><feDropShadow dx="9" dy="-9"/></filter><g filter="url(#f)">{STROKE}</g>',
        '<path d="M10 10V90H70" fill="none" stroke="teal" stroke-width="1" stroke-opacity=".5"/>',
        '<style>:root{--ink:#000}</style><path d="M10 10V90H70" fill="none" stroke="var(--ink)"/>',
        '<path d="M10 10V90H70" fill="none" style="stroke:light-dark(rgb(0, 0, 0), var(--a, #fff))"/>',
        '<path d="M10 10V90H70" fill="none" stroke="rgb(0 0 0 / 80%)"/>',
    ],
)
def test_svg_counts_only_the_strokes_that_show(svg, body):
    graph = grx.read(svg(body))
    assert gap(centre_line(graph), dense(L)) < 1
    assert graph.graph_attributes == {"ink": "strokes", "strokes": 1}


@pytest.mark.parametrize(
    "body, ends",
    [
        (f'<path d="M10 50H90" {PEN}/><rect x="40" width="20" height="99" fill="white"/>', [10, 40, 60, 90]),
        (f'<path d="M10 50H90" {PEN} stroke-dasharray="30 20"/>', [10, 40, 60, 90]),
        (
            '<clipPath id="c"><rect width="70" height="99"/></clipPath>'
            f'<path d="M10 50H90" {PEN} clip-path="url(#c)"/>',
            [10, 70],
        ),
    ],
)
def test_svg_strokes_end_where_they_are_hidden(svg, body, ends):
    graph = grx.read(svg(body))
    assert sorted(graph.points[:, 0]) == pytest.approx(ends, abs=2)
    assert graph.points[:, 1] == pytest.approx(-50, abs=0.3) and graph.graph_attributes["strokes"] == 1


def test_a_pale_fill_inside_an_outline_is_no_ink(svg):
    graph = grx.read(svg('<circle cx="50" cy="50" r="30" fill="lightblue" stroke="black"/>'))
    assert gap(centre_line(graph), dense(RING)) < 1


def test_a_glyph_may_fill_most_of_its_page(svg):
    assert grx.read(svg('<path d="M0 0H35V65H100V100H0z"/>')).labels.count("end") == 2


def test_svg_never_opens_another_file(svg, tmp_path):
    Image.new("L", (9, 9)).save(black := tmp_path / "black.png")
    body = f'<image href="{black}" width="50" height="50" x="40"/><use href="{tmp_path}/b.svg#a"/>'
    with pytest.warns(grx.GrxWarning, match="embedded images"):
        assert gap(centre_line(grx.read(svg(body + STROKE))), dense(L)) < 1
    with pytest.raises(grx.GrxError, match="refers to a file"):
        grx.read(svg("&a;", f'<!DOCTYPE svg [<!ENTITY a SYSTEM "{black}">]>'))


def test_entities_may_abbreviate_but_not_swell(svg):
    head = '<!DOCTYPE svg [<!ENTITY pen "fill:none;stroke:#000">]>'
    assert len(grx.read(svg('<path style="&pen;" d="M10 10V90H70"/>', head))) == 3
    with pytest.raises(grx.GrxError, match="past the limit"):
        grx.read(svg("&a;" * 9000, f'<!DOCTYPE svg [<!ENTITY a "{"x" * 9000}">]>'))


def context(name, x="", y="", more=""):
    described = f'<traceFormat><channel name="X" {x}/><channel name="Y" {y}/></traceFormat>'
    return f'<context xml:id="{name}">{described}{more}</context>'


NESTED = (
    '<definitions><traceGroup xml:id="g"><trace>1 0,2 0,3 0</trace>'
    "<traceGroup><trace>4 0,5 0</trace><trace>6 0,7 0,8 0</trace></traceGroup></traceGroup></definitions>"
)
CM, MM = 'units="cm"', 'units="mm"'


@pytest.mark.parametrize(
    "body, strokes",
    [
        (
            channels("X", "Y", "S") + "<trace>0 0 T,1 0 T,2 0 F,3 0 *,4 0 T,5 0,6 0 ?</trace>",
            [[0, 1], [4, 5, 6]],
        ),
        (channels("X", "Y", "S") + "<trace>0 0 0,1 0 1,2 0 1</trace>", [[1, 2]]),
        (channels("X", "Y", "F") + '<trace type="indeterminate">0 0 9,1 0 0,2 0 7</trace>', [[0], [2]]),
        (NESTED + '<traceView traceDataRef="#g" from="1:2" to="2:2:1"/>', [[2, 3], [4, 5], [6]]),
        (NESTED + '<traceView traceDataRef="#g" from="2"/>', [[4, 5], [6, 7, 8]]),
        (
            f"<definitions>{context('a', CM, CM)}{context('b', MM, MM)}</definitions>"
            '<trace contextRef="#a">1 0,2 0</trace><trace contextRef="#b">30 0,40 0</trace>',
            [[1, 2], [3, 4]],
        ),
        (
            f'<definitions><context xml:id="c">{channels("T", "X", "Y")}</context>'
            f'<context xml:id="d" contextRef="#c"><canvas>{channels("X", "Y")}</canvas></context>'
            '</definitions><trace contextRef="#d">100 1 0,200 3 0</trace>',
            [[1, 3]],
        ),
        (
            '<context><canvasTransform><mapping type="affine"><affine>0 2 5, 1 0 0</affine></mapping>'
            "</canvasTransform></context><trace>0 1,0 2</trace>",
            [[7, 9]],
        ),
        (
            '<trace xml:id="a" continuation="begin">1 0,2 0</trace>'
            '<trace continuation="end" priorRef="#a">3 0,4 0</trace>',
            [[1, 2], [2, 3, 4]],
        ),
    ],
)
def test_inkml_follows_its_specification(inkml, body, strokes):
    assert inkml(body) == [[[pytest.approx(x), 0] for x in stroke] for stroke in strokes]


def test_inkml_channels_may_differ_in_their_unit(inkml):
    assert np.allclose(inkml(context("a", CM, MM) + "<trace>0 0,1 10</trace>"), [[[0, 0], [1, -1]]])


@pytest.mark.parametrize(
    "body, message",
    [
        (NESTED + '<traceView traceDataRef="#g" to="3"/>', "from= and to="),
        (NESTED + '<traceView xml:id="v" traceDataRef="#v"/>', "past the limit"),
        ('<trace contextRef="#none">0 0</trace>', "does not define"),
        ('<context><canvasTransform><mapping type="mathml"/></canvasTransform></context><trace/>', "affine"),
    ],
)
def test_inkml_that_cannot_be_followed_is_refused(inkml, body, message):
    with pytest.raises(grx.GrxError, match=message):
        inkml(body)


def test_truth_annotations_are_classes(tmp_path, cli):
    (folder := tmp_path / "ink").mkdir()
    for n, (truth, trace) in enumerate(2 * [("L", "0 0,0 20,14 20"), ("I", "0 0,0 20")]):
        note = f'<annotation type="writer">w</annotation><annotation type="truth"> {truth} </annotation>'
        (folder / f"{n}.inkml").write_text(f"<ink>{note}<trace>{trace}</trace></ink>")
    assert sorted(cli("learn", folder, f"out={tmp_path}/m.grm", "--json").json["labels"]) == ["I", "L"]
