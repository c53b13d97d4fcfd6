/* The timers that the page names: one colour for each in every view, and the search among them. */
/* global element, theme */
/* exported names, palettes */

/* Warm for MPI, violet for I/O, grey for what does no work, cool for the rest. */
const palettes = {
    work: ["#6aa9e4", "#6cc7b3", "#a5cf7c", "#a3b3f0", "#86d0e8", "#7fbf8e", "#c9dd9a", "#8fa6c9"],
    mpi: ["#f2906b", "#f6c064", "#ee8f9f", "#e0a878", "#f8d9a0", "#f5b3a0", "#d9b65c"],
    io: ["#c49be0", "#e0aadb", "#ad9be6"],
    root: ["#a9c8ea"],
    idle: ["#cfd2d7", "#b0b5bd"],
};

const names = {
    listeners: [],
    query: "",

    /* They come with the costliest first, which so get the most distinct colours. */
    start(list) {
        const used = {work: 0, mpi: 0, io: 0, root: 0, idle: 0};
        this.list = list.map(([full, short, kind]) => {
            const colour = palettes[kind][used[kind]++ % palettes[kind].length];
            return {full, short: short || full, kind, colour, rgb: theme.rgb(colour), found: true};
        });
        const search = document.getElementById("search");
        search.addEventListener("input", () => this.search(search.value));
        document.addEventListener("keydown", event => {
            if (event.key === "/" && event.target !== search) {
                event.preventDefault();
                search.select();
            }
        });
    },

    search(text) {
        this.query = text.trim().toLowerCase();
        for (const name of this.list)
            name.found = name.full.toLowerCase().includes(this.query);
        this.listeners.forEach(listener => listener());
    },

    label({colour, short, full}) {
        return element("span", {title: full}, element("i", {class: "swatch", style: `background: ${colour}`}),
            short);
    },

    legend(list) {
        return element("div", {class: "legend"}, list.map(this.label));
    },
};
