/* The top of the page: the run, its findings and its efficiencies. */
/* global element, addSection, formatSeconds, formatPercent, clamp */
/* exported showRun, showFindings, showEfficiencies */

function showRun({command, facts}) {
    document.title = `${command} – Tarry`;
    document.querySelector("main").append(element("section", {id: "run", "aria-label": "The run"},
        element("h1", {}, element("code", {}, command)),
        element("dl", {}, facts.map(([name, value]) =>
            element("div", {}, element("dt", {}, name), element("dd", {}, value))))));
}

/* Findings put names between backquotes. */
function withCode(sentence) {
    return sentence.split(/`([^`]+)`/).map((part, index) => index % 2 ? element("code", {}, part) : part);
}

function showFindings({list, verdict, warnings, notes}) {
    const {section} = addSection({id: "findings", title: "Findings", link: "Findings",
        caption: !verdict && "by the time that a fix could save"});
    const lines = (style, texts) => texts.length > 0 &&
        element("ul", {class: style}, texts.map(text => element("li", {}, withCode(text))));
    const findings = list.map(([seconds, sentence, advice]) => element("li", {},
        seconds ? element("span", {class: "saving"}, formatSeconds(seconds)) :
            element("span", {class: "saving unknown"}, "note"),
        element("span", {}, withCode(sentence), " ", element("span", {class: "advice"}, withCode(advice)))));
    section.append(element("div", {}, lines("warnings", warnings),
        verdict && element("p", {class: "healthy"}, verdict), element("ol", {class: "findings"}, findings),
        lines("notes", notes)));
    section.after(element("aside", {}));
}

function showEfficiencies(list) {
    const {section} = addSection({id: "efficiency", title: "Efficiency", caption: "POP", aside: true});
    const gauges = section.appendChild(element("div", {class: "gauges"}));
    for (const [name, value, meaning] of list) {
        const grade = value >= 0.8 ? "good" : value >= 0.6 ? "fair" : "bad";
        gauges.append(element("div", {class: "gauge", title: meaning},
            element("span", {}, name), element("b", {class: grade}, formatPercent(value)),
            element("div", {class: "track " + grade},
                element("div", {style: `width: ${100 * clamp(value, 0, 1)}%`}))));
    }
}
