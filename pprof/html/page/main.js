/* Shows the parts that this run has, in order. */
/* global theme, names, addSection, sortableTable, showRun, showFindings, showEfficiencies, showBalance,
   showFlameGraph, showHeatMap, showTimeline, showMatrix, showPlacement, showGraphs, showPipelines */

function tableSection(about) {
    return table => addSection(about).section.append(sortableTable(table));
}

function showPage(data) {
    const parts = [
        [data.run, showRun],
        [data.findings, showFindings],
        [data.efficiencies, showEfficiencies],
        [data.ranks, showBalance],
        [data.flame, flame => showFlameGraph(flame, Boolean(data.ranks))],
        [data.timeline, showTimeline],
        [data.timers, tableSection({id: "timers", title: "Timers", link: "Timers",
            caption: "times are of one rank; calls and counters are of all"})],
        [data.functions, tableSection({id: "functions", title: "Sampled functions",
            caption: "CPU time of one rank, outside MPI"})],
        [data.ranks, showHeatMap],
        [data.matrix, showMatrix],
        [data.placement, showPlacement],
        [data.callSites, tableSection({id: "call-sites", title: "MPI call sites",
            caption: "times are of one rank; calls and bytes are of all"})],
        [data.graphs, showGraphs],
        [data.frames, showPipelines],
        [data.files, tableSection({id: "files", title: "Files", caption: "summed over ranks"})],
        [data.events, tableSection({id: "events", title: "Events"})],
    ];
    theme.start();
    names.start(data.names);
    for (const [part, show] of parts) {
        if (part)
            show(part);
    }
}

showPage(JSON.parse(document.getElementById("data").textContent));
