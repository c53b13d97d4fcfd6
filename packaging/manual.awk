# Turns a command's --help into its manual page. Variables: name, version.

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/…/, "...", text)
    return "\\&" text
}

function start_section(title) {
    if (title != section)
        body = body ".SH " title "\n"
    section = title
}

# The first clause of the first paragraph.
function summary(text) {
    sub(/([.:] .*|\.$|, (with|in|how|and|or|by) .*)/, "", text)
    return tolower(substr(text, 1, 1)) substr(text, 2)
}

/^[Uu]sage:/ {
    in_usage = 1
    sub(/^[Uu]sage:/, " ")
}
in_usage && /^ / {
    if (sub(/^ +/, "") && $0 != "")
        synopsis = synopsis escaped($0) "\n.br\n"
    next
}
{ in_usage = 0 }
/^$/ {
    is_new_paragraph = 1
    next
}
/^[A-Z][A-Za-z ]*:$/ {
    start_section(/Options/ ? "OPTIONS" : toupper(substr($0, 1, length($0) - 1)))
    next
}
/^  [^ ]/ {
    if (section == "DESCRIPTION")
        start_section("OPTIONS")
    line = substr($0, 3)
    gap = index(line, "  ")
    if (section != "OPTIONS" && !gap)
        body = body escaped(line) "\n.br\n"
    else
        body = body ".TP\n.B " escaped(gap ? substr(line, 1, gap - 1) : line) "\n"
    if (gap && sub(/^.*  +/, "", line))
        body = body escaped(line) "\n"
    if (section == "COMMANDS")
        related = related ".BR tarry\\-" $1 " (1),\n"
    next
}
/^   / {
    if (section == "DESCRIPTION")
        body = body ".br\n"
    sub(/^ +/, "")
    body = body escaped($0) "\n"
    next
}
{
    is_first_paragraph = section == "" || (is_first_paragraph && !is_new_paragraph)
    if (is_first_paragraph)
        description = description (description == "" ? "" : " ") $0
    previous = section
    start_section(section == "" || section == "DESCRIPTION" ? "DESCRIPTION" : "NOTES")
    body = body (is_new_paragraph && previous == section ? ".PP\n" : "") escaped($0) "\n"
    is_new_paragraph = 0
}

END {
    printf ".TH %s 1 \"\" \"Tarry %s\" \"Tarry Manual\"\n.nh\n.ad l\n", toupper(name), version
    printf ".SH NAME\n%s \\- %s\n", name, substr(escaped(summary(description)), 3)
    printf ".SH SYNOPSIS\n%s%s", synopsis, body
    printf ".SH SEE ALSO\n%s", name == "tarry" ? related : ".BR tarry (1),\n"
    print "and the pages in share/doc/tarry under the folder that Tarry is installed in."
}
