/* Ranks by timers, twice: as stacked bars and as a heat map. */
/* global Chart, Grid, rankSpan, addSection, choice, note, names, clamp, highest, niceTicks, formatSeconds,
   formatPercent */
/* exported showBalance, showHeatMap */

class StackedBars extends Chart {
    constructor(bins, layers, totals) {
        super("Time of each rank, by timer. Left and right arrows move from rank to rank.", {
            ArrowLeft: () => this.move(-1),
            ArrowRight: () => this.move(1),
        });
        Object.assign(this, {bins, layers, totals, left: 58, top: 8, bottom: 168, column: 0});
    }

    measure() {
        this.step = (this.width - this.left) / this.bins.length;
        return this.bottom + 22;
    }

    move(by) {
        this.column = clamp(this.column + by, 0, this.bins.length - 1);
        this.draw();
        this.explain(this.left + (this.column + 0.5) * this.step, this.top);
    }

    describe(x) {
        const column = Math.floor((x - this.left) / this.step);
        return this.bins[column] && [rankSpan(this.bins, column), ...this.layers.map(({name, mean}) =>
            `${name.short}: ${formatSeconds(mean[column])}`).reverse()];
    }

    paint() {
        const most = highest(this.totals) || 1, scale = (this.bottom - this.top) / most;
        const {step, ticks} = niceTicks(0, most, 6), gap = this.step > 5 ? this.step * 0.2 : 0;
        for (const tick of ticks) {
            this.box(this.left, this.bottom - tick * scale, this.width, 1, this.colours.line);
            this.text(formatSeconds(tick, step), this.left - 8, this.bottom - tick * scale, {align: "right"});
        }
        this.bins.forEach((_, column) => {
            let y = this.bottom;
            for (const {name, mean} of this.layers) {
                y -= mean[column] * scale;
                this.box(this.left + column * this.step + gap / 2, y, this.step - gap, mean[column] * scale,
                    name.colour);
            }
        });
        this.text("rank", this.left - 8, this.bottom + 13, {align: "right"});
        this.labelRanks(this.bins, this.width / this.rankLabelWidth(this.bins), (rank, column) =>
            this.text(rank, this.left + (column + 0.5) * this.step, this.bottom + 13,
                {align: this.step > 10 ? "center" : "left"}));
        if (this.hasKeys)
            this.outline(this.left + this.column * this.step, 1, this.step - 1, this.bottom);
    }
}

function showBalance({bins, rows, total: {mean: totals}}) {
    const {section} = addSection({id: "balance", title: "Time by rank", link: "Ranks", aside: true,
        caption: "exclusive time, with MPI on top"});
    const timers = rows.filter(row => !row.sampled).sort((a, b) => b.overall - a.overall)
        .map(row => ({name: names.list[row.name], mean: row.mean}));
    const layers = timers.slice(0, 6), smallMpi = timers.slice(6).filter(({name}) => name.kind === "mpi");
    const sum = (list, column) => list.reduce((time, {mean}) => time + mean[column], 0);
    const addRest = (short, kind, colour, mean) => {
        if (highest(mean) > highest(totals) / 500)
            layers.push({name: {short, full: short, kind, colour}, mean});
    };
    addRest("other MPI", "mpi", "#c9805f", totals.map((_, column) => sum(smallMpi, column)));
    addRest("other", "work", "#8b9bb3", totals.map((total, column) => total - sum(layers, column)));
    layers.sort((a, b) => (a.name.kind === "mpi") - (b.name.kind === "mpi"));
    section.append(new StackedBars(bins, layers, totals).canvas, names.legend(layers.map(({name}) => name)));
}

function rowLabel({name, sampled, estimated}) {
    return (sampled ? "[sampled] " : estimated ? "~ " : "") + names.list[name].short;
}

class HeatMap extends Grid {
    constructor({bins, rows, total}) {
        super("Heat map of ranks by timers", bins, "rank");
        Object.assign(this, {allRows: rows, rankTime: highest(total.mean), relative: false});
        /* Of several ranks in a column the highest, so that one slow rank among thousands is seen. */
        this.figure = rows[0].highest ? "highest" : "mean";
        names.listeners.push(() => this.draw());
    }

    layout() {
        this.rows = this.allRows.filter(row => names.list[row.name].found);
        this.rowCount = this.rows.length;
        const longest = highest(this.allRows.map(row => rowLabel(row).length));
        this.left = clamp(longest * 7.5 + 12, 60, this.width * 0.3);
        this.cellWidth = (this.width - this.left - 2) / this.bins.length;
        this.cellHeight = 20;
    }

    paintRowLabels() {
        const style = {align: "right", colour: this.colours.text, room: this.left - 10};
        this.rows.forEach((row, index) =>
            this.text(rowLabel(row), this.left - 8, this.corner(0, index + 0.5)[1], style));
    }

    value(column, index) {
        const row = this.rows[index];
        return row[this.figure][column] - (this.relative ? row.overall : 0);
    }

    scale() {
        const reach = highest(this.rows.map((_, row) =>
            highest(this.bins.map((bin, column) => Math.abs(this.value(column, row))))));
        if (!this.relative)
            return {ramp: "heat", low: 0, high: reach, format: formatSeconds, level: v => v / (reach || 1)};
        const high = Math.max(reach, this.rankTime / 20) || 1; // or mere noise would glow
        return {ramp: "diverging", low: -high, high, level: value => 0.5 + value / high / 2,
            format: value => (value > 0 ? "+" : "") + formatSeconds(value)};
    }

    describeCell(column, index) {
        const row = this.rows[index], mark = row.estimated ? "~" : "", [first, last] = this.bins[column];
        const time = seconds => mark + formatSeconds(seconds);
        return [names.list[row.name].full,
            `${rankSpan(this.bins, column)}: ${time(row.mean[column])}${first < last ? " on average" : ""}`,
            first < last && `highest: ${time(row.highest[column])} on rank ${row.highestRank[column]}`,
            row.overall > 0 && `${formatPercent(row.mean[column] / row.overall)} of the mean of all ranks`,
            row.estimated && "Estimated time"];
    }
}

function showHeatMap(data) {
    const {section, heading} = addSection({id: "heat", title: "Ranks by timers", link: "Heat map",
        caption: "exclusive time"});
    const map = new HeatMap(data);
    heading.append(choice(["Time", "Against the mean"], 0, index => {
        map.relative = index === 1;
        map.draw();
    }));
    if (data.total.highest) {
        heading.append(choice(["Highest rank", "Mean of ranks"], 0, index => {
            map.figure = ["highest", "mean"][index];
            map.draw();
        }));
    }
    section.append(map.canvas, note(data.total.highest && "Each column stands for several ranks.",
        data.rows.some(row => row.estimated) && "~ marks estimated times."));
}
