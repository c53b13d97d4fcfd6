/* Flow graphs, drawn in layers from left to right. */
/* global element, svgElement, addSection, note, sortableTable, highest, formatSeconds, formatPercent,
   plural */
/* exported showGraphs */

const NODE = {width: 148, height: 44, gapX: 44, gapY: 20, margin: 24};

/* Each node goes one layer past its last predecessor. An edge that closes a loop does not count. */
function assignLayers(nodes) {
    const order = [], seen = new Set();
    const visit = node => {
        if (seen.has(node))
            return;
        seen.add(node);
        node.next.forEach(visit);
        order.unshift(node);
    };
    nodes.filter(node => node.previous.length === 0).concat(nodes).forEach(visit);
    for (const node of order)
        node.layer = highest(node.previous.filter(each => "layer" in each).map(each => each.layer + 1));
}

/* An edge that skips layers gets a bend in each, which keeps a slot free for it. */
function addBends(nodes, edge) {
    let last = edge.from;
    edge.bends = [];
    for (let layer = edge.from.layer + 1; layer < edge.to.layer && nodes.length < 3000; layer++) {
        last = {layer, previous: [last]};
        nodes.push(last);
        edge.bends.push(last);
    }
    edge.to.previous[edge.to.previous.indexOf(edge.from)] = last;
}

/* Within a layer, nodes follow the mean height of what feeds them. Returns the drawing's size. */
function assignPlaces(nodes) {
    const layers = [], step = NODE.height + NODE.gapY;
    for (const node of nodes)
        (layers[node.layer] = layers[node.layer] || []).push(node);
    const height = highest(layers.map(layer => layer.length)) * step - NODE.gapY + 2 * NODE.margin;
    const pull = node => {
        const placed = node.previous.filter(each => each.layer < node.layer);
        return placed.reduce((sum, each) => sum + each.y, 0) / placed.length || 0;
    };
    layers.forEach((layer, index) => layer.sort((a, b) => pull(a) - pull(b)).forEach((node, place) => {
        node.x = NODE.margin + index * (NODE.width + NODE.gapX);
        node.y = height / 2 + (place - (layer.length - 1) / 2) * step;
    }));
    return {width: layers.length * (NODE.width + NODE.gapX) - NODE.gapX + 2 * NODE.margin, height};
}

function edgePath({from, to, bends}) {
    if (to.layer <= from.layer) {
        const [x1, x2] = [from.x + NODE.width * 0.6, to.x + NODE.width * 0.4];
        const [y1, y2] = [from.y + NODE.height / 2, to.y + NODE.height / 2], low = Math.max(y1, y2) + 28;
        return `M${x1} ${y1}C${x1} ${low} ${x2} ${low} ${x2} ${y2}`;
    }
    let path = `M${from.x + NODE.width} ${from.y}`, {y} = from;
    for (const stop of [...bends, to]) {
        const middle = stop.x - NODE.gapX / 2;
        path += `H${stop.x - NODE.gapX}C${middle} ${y} ${middle} ${stop.y} ${stop.x} ${stop.y}`;
        ({y} = stop);
    }
    return path;
}

function drawNode({x, y, row, isBottleneck}) {
    const [name, type, composite, place, executions, time, , , load] = row;
    const line = (text, offset) => svgElement("text", {x: x + NODE.width / 2, y: y + offset},
        text.length > 22 ? text.slice(0, 21) + "…" : text);
    const details = [name, type, composite && "part of " + composite, place, plural(executions, "execution")];
    return svgElement("g", {class: isBottleneck ? "bottleneck" : ""},
        svgElement("title", {}, details.filter(Boolean).join("\n")),
        svgElement("rect", {x, y: y - NODE.height / 2, width: NODE.width, height: NODE.height, rx: 7}),
        line(name, -3), line(executions ? `${formatSeconds(time)}, load ${formatPercent(load)}` : type, 13));
}

function drawGraph({name, table, drawn, edges, hasBottleneck}, id) {
    const byRow = new Map(drawn.map(index => [index,
        {row: table.rows[index], isBottleneck: hasBottleneck && index === 0, previous: [], next: []}]));
    const links = edges.map(([from, to, removed]) => ({from: byRow.get(from), to: byRow.get(to), removed}))
        .filter(({from, to}) => from && to);
    for (const {from, to} of links) {
        from.next.push(to);
        to.previous.push(from);
    }
    const nodes = Array.from(byRow.values()), withBends = nodes.slice();
    assignLayers(nodes);
    links.forEach(link => addBends(withBends, link));
    const {width, height} = assignPlaces(withBends);
    const head = svgElement("marker", {id, markerWidth: 7, markerHeight: 6, refX: 7, refY: 3, orient: "auto"},
        svgElement("path", {d: "M0 0L7 3L0 6z"}));
    const arrows = links.map(link => svgElement("path",
        {d: edgePath(link), class: link.removed ? "removed" : "", "marker-end": `url(#${id})`}));
    const canvas = {class: "graph", viewBox: `0 0 ${Math.max(width, 1)} ${height}`, role: "img",
        style: `max-width: ${width}px; min-width: ${width * 0.7}px`, "aria-label": "Flow graph " + name};
    return svgElement("svg", canvas, head, arrows, nodes.map(drawNode));
}

function showGraph(graph, index) {
    const {name, span, table, edges, edgeCount, hasBottleneck, bottleneckWaits} = graph;
    const verdict = hasBottleneck ? `; the bottleneck is ${table.rows[0][0]}` : "";
    const {section} = addSection({id: "graph-" + index, title: "Flow graph: " + name,
        link: index === 0 && "Flow graph",
        caption: formatSeconds(span) + verdict + (bottleneckWaits ? ", which waits for outside work" : "")});
    const drawing = drawGraph(graph, "head-" + index);
    section.append(element("div", {class: "scroller drawing", tabindex: 0}, drawing),
        note(edges.some(edge => edge[2]) && "Dashed edges were removed.",
            edges.length < edgeCount && "Some edges are left out; tarry graph --dot draws all."),
        sortableTable(table));
    return section;
}

function showGraphs({list, omitted}) {
    const last = list.map(showGraph).pop();
    if (last && omitted)
        last.append(note(`${plural(omitted, "smaller graph")}: see tarry graph.`));
}
