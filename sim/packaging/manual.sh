#!/bin/sh
# Usage: manual.sh CANCELSIM. Writes the man page, from the program's own help.
set -eu
program=$1

# Turns help into roff. `heading` is the request that a line such as "Options:" becomes.
to_roff() {
    sed 's/\\/\\e/g; s/-/\\-/g; s/…/.../g; s/'\''/\\(aq/g' | awk -v heading="$1" '
        function end_example() { if (in_example) print ".EE\n.RE"; in_example = 0 }
        /^$/ { end_example(); is_list = 0; starts = 1; next }
        /^[A-Z][a-z]+( [A-Za-z]+)?:$/ {
            end_example(); sub(/:$/, ""); sub(/^Application /, "")
            is_list = /^(Commands|Options|Exit status)$/
            if (heading == ".SH") print ".SH", ($0 == "Usage" ? "SYNOPSIS" : toupper($0))
            else if ($0 != "Usage") print ".PP\n.I " $0
            starts = 0; next
        }
        /^ / && is_list {
            sub(/^ +/, ""); match($0, /  +/)
            print ".TP\n.B " substr($0, 1, RSTART - 1) "\n\\&" substr($0, RSTART + RLENGTH); next
        }
        /^ / { if (!in_example) print ".PP\n.RS 4\n.EX"; in_example = 1; sub(/^  /, "") }
        !in_example && starts { print (heading == ".SH" && !described++ ? ".SH DESCRIPTION" : ".PP") }
        { starts = 0; print "\\&" $0 }
        END { end_example() }'
}

cat <<END
.TH CANCELSIM 1 "" "$("$program" --version | head -n 1)" "User Commands"
.SH NAME
cancelsim \\- simulate asyncio's cancellation on CPython and MicroPython
END
"$program" --help | to_roff .SH
for command in $("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
    echo ".SH CANCELSIM $(echo "$command" | tr '[:lower:]' '[:upper:]')"
    "$program" "$command" --help | to_roff .I
done
cat <<END
.SH SEE ALSO
The manual is in
.I share/doc/cancelsim
under the prefix that the program was installed to. Example scenarios, queries and the JSON Schema
are in
.IR share/cancelsim .
END
