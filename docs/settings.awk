# Reads base/settings/settings.def, then prints docs/settings.md with the rows of its tables renewed.
function code(text) { return text == "" ? "" : "`" text "`" }

NR == FNR {
    count = split($0, quoted, "\"")
    if (/^SETTING/) {
        flag = count == 9 ? "--" quoted[6] : ""
        rows[1] = rows[1] "| " code(quoted[2]) " | " code(flag) " | " code(quoted[4]) " | " quoted[count - 1] " |\n"
    } else if (/^IGNORED/) {
        rows[2] = rows[2] "| " code(quoted[2]) " | " quoted[4] " |\n"
    }
    next
}
/^\| `/ { next }
{ print }
/^\|---/ { gsub(/</, "\\&lt;", rows[++table]); printf "%s", rows[table] }
