/* The call tree as a flame graph, callers above callees. */
/* global element, addSection, button, note, tooltip, names, listenToKeys, formatSeconds, formatPercent,
   formatCount, plural */
/* exported showFlameGraph */

const FRAME_HEIGHT = 24, NARROWEST_FRAME = 1 / 1000;

/* Rows come parents first. A frame is as wide as its children where they outgrow it, as threads do. */
function buildFrames(rows) {
    const frames = rows.map(([parent, name, inclusive, exclusive, calls, least, most, kind]) => ({parent,
        name: names.list[name], inclusive, exclusive, calls, least, most, children: [],
        estimated: kind === "estimated", sampled: kind === "sampled"}));
    for (const frame of frames) {
        frame.parent = frames[frame.parent];
        frame.depth = frame.parent ? frame.parent.depth + 1 : 0;
        if (frame.parent)
            frame.parent.children.push(frame);
    }
    for (const frame of frames.slice().reverse()) {
        frame.children.sort((a, b) => b.size - a.size);
        frame.size = Math.max(frame.inclusive, frame.children.reduce((sum, child) => sum + child.size, 0));
    }
    return frames[0];
}

class FlameGraph {
    constructor(rows) {
        this.root = buildFrames(rows);
        this.node = element("div", {class: "flame", tabindex: 0, role: "application",
            "aria-label": "Flame graph. Arrow keys move, Enter zooms in, Escape zooms out."});
        listenToKeys(this.node, {
            ArrowUp: () => this.select(this.current.parent),
            ArrowDown: () => this.select(this.current.children[0]),
            ArrowLeft: () => this.select(this.sibling(-1)),
            ArrowRight: () => this.select(this.sibling(1)),
            Enter: () => this.zoom(this.current),
            Escape: () => this.zoom(this.root),
        });
        names.listeners.push(() => this.render());
        this.zoom(this.root);
    }

    sibling(step) {
        const siblings = this.current.parent ? this.current.parent.children : [];
        return siblings[siblings.indexOf(this.current) + step];
    }

    zoom(frame) {
        this.zoomed = this.current = frame;
        this.render();
    }

    select(frame = this.current) {
        if (!this.boxes.has(frame))
            this.zoom(frame);
        this.boxes.get(this.current).classList.remove("current");
        this.current = frame;
        const box = this.boxes.get(frame);
        box.classList.add("current");
        box.scrollIntoView({block: "nearest"});
        const {left, bottom} = box.getBoundingClientRect();
        tooltip.show(this.describe(frame), left, bottom - 10);
    }

    describe(frame) {
        const time = seconds => (frame.estimated ? "~" : "") + formatSeconds(seconds);
        return [frame.name.full,
            `${time(frame.inclusive)} inclusive, ${formatPercent(frame.size / (this.root.size || 1))} of all`,
            frame.sampled ? plural(frame.calls, "sample") :
                `${time(frame.exclusive)} exclusive, ${plural(frame.calls, "call")}`,
            frame.most > frame.least && `${time(frame.least)} to ${time(frame.most)} over ranks`,
            frame.estimated && "Estimated time"];
    }

    place(frame, left, width) {
        const states = {ancestor: frame.depth < this.zoomed.depth, dimmed: !frame.name.found,
            estimated: frame.estimated, sampled: frame.sampled, current: frame === this.current};
        const box = element("div", {
            class: ["frame", ...Object.keys(states).filter(state => states[state])].join(" "),
            style: `left: ${100 * left}%; width: ${100 * width}%; top: ${frame.depth * FRAME_HEIGHT}px;` +
                `background-color: ${frame.name.colour}`,
            click: () => this.zoom(frame),
            pointermove: event => tooltip.show(this.describe(frame), event.clientX, event.clientY),
        });
        if (width > 0.025)
            box.append(frame.name.short, " ",
                element("span", {}, (frame.estimated ? "~" : "") + formatSeconds(frame.inclusive)));
        this.boxes.set(frame, box);
    }

    render() {
        this.boxes = new Map();
        for (let frame = this.zoomed.parent; frame; frame = frame.parent)
            this.place(frame, 0, 1);
        const queue = [[this.zoomed, 0, 1]];
        for (const [frame, left, width] of queue) {
            this.place(frame, left, width);
            this.node.style.height = (frame.depth + 1) * FRAME_HEIGHT + "px";
            let at = left;
            for (const child of frame.children) {
                const share = child.size / this.zoomed.size;
                if (!(share >= NARROWEST_FRAME))
                    break;
                queue.push([child, at, share]);
                at += share;
            }
        }
        this.node.replaceChildren(...this.boxes.values());
    }
}

function showFlameGraph({rows, omitted, flat}) {
    const {section, heading} = addSection({id: "flame", title: "Flame graph", link: "Flame graph",
        caption: "mean time of a rank; click to zoom"});
    const graph = new FlameGraph(rows);
    heading.append(element("span", {class: "buttons"}, button("Reset", () => graph.zoom(graph.root))));
    section.append(element("div", {class: "scroller frames"}, graph.node), note(
        flat && "This profile has no call paths, so each timer is shown by its exclusive time.",
        omitted && `${formatCount(omitted)} smaller paths are not in this page; tarry tree lists them.`,
        rows.some(row => row[7] === "sampled") && "Functions in italics were sampled.",
        rows.some(row => row[7] === "estimated") && "Hatched frames have estimated times."));
}
