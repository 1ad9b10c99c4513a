"""Wrong programs: right ones with a few edits. They share no code with the grader's models."""

from pathlib import Path

SOLUTIONS = Path(__file__).parent / "solutions"

_CRITERIA = "(not woman, not child, not doctor, not programmer)"
_MERIT = "lambda event: event[2]"
_AGE = "day.year - born.year - ((day.month, day.day) < (born.month, born.day))"
_KEY = "days if age <= 6 else SIZE - 1 - days"

# By the name that the grader must give: the right program, then pairs of old and new text.
LISTED = {
    "child_under_12": ("lifeboat/right.py", "<= 12", "< 12"),
    "child_up_to_13": ("lifeboat/right.c", "age > 12", "age > 13"),
    "child_not_at_0": ("lifeboat/right.py", "int(age) <= 12", "0 < int(age) <= 12"),
    "children_before_women": ("lifeboat/right.py", "not woman, not child", "not child, not woman"),
    "only_first_category": (
        "lifeboat/right.py",
        _CRITERIA,
        "0 if woman else 1 if child else 2 if doctor else 3 if programmer else 4",
    ),
    "additive_weights": ("lifeboat/right.c", "* 8 + (age > 12) * 4", "* 4 + (age > 12) * 3"),
    "age_only_for_the_rest": (
        "lifeboat/right.py",
        "), int(age)\n",
        "), 0 if woman or child or doctor or programmer else int(age)\n",
    ),
    "ages_as_text": ("lifeboat/right.py", "), int(age)\n", "), age\n"),
    "last_field_with_newline": ("lifeboat/right.py", "line.strip()", "line"),
    "name_cut_at_space": ("lifeboat/right.py", "person[0].strip()", "person[0].split()[0]"),
    "keyed_by_name": (
        "lifeboat/right.py",
        "sorted(people,",
        "sorted({p[0]: p for p in people}.values(),",
    ),
    "last_line_repeated": ("lifeboat/right.py", "sorted(people,", "sorted(people + people[-1:],"),
    "last_line_dropped": ("lifeboat/right.c", "    qsort(", "    count--;\n    qsort("),
    "most_deaths": ("sbc/right.c", "shock > best_shock", "deaths > best_deaths"),
    "deaths_times_shock": ("sbc/right.py", _MERIT, "lambda event: event[1] * event[2]"),
    "last_event_wins": ("sbc/right.c", "best_shock = shock;", ""),
    "shock_as_text": ("sbc/right.py", _MERIT, "lambda event: str(event[2])"),
    "maximum_kept": (
        "sbc/right.c",
        "char cause",
        "static char cause",
        "int deaths,",
        "static int deaths,",
    ),
    "always_plural": ("sbc/right.c", "best_deaths == 1", "0"),
    "plural_by_shock": ("sbc/right.py", "deaths == 1", "shock == 1"),
    "plural_by_last_event": ("sbc/right.c", "best_deaths == 1", "deaths == 1"),
    "one_case_only": ("sbc/right.c", "while (scanf", "if (scanf"),
    "one_exclamation_mark": ("sbc/right.c", "!!", "!"),
    "cause_as_one_word": ("sbc/right.c", r'" %[^\n]"', r'"%s%*[^\n]"'),
    "ties_ignored": ("clinic_queue/right.c", "int i = key; i > 0", "int i = key - 1; i > 0"),
    "counts_itself": ("clinic_queue/right.c", "ahead = 0", "ahead = 1"),
    "numbered_by_person": ("clinic_queue/right.c", "if (asks)", "if (!asks) asked++; else"),
    "set_drops_repeats": (
        "clinic_queue/right.py",
        "    counts[k] += 1\n",
        "    if counts[k]:\n        continue\n    counts[k] += 1\n",
    ),
    "year_subtraction": ("clinic_queue/right.py", _AGE, "day.year - born.year"),
    "days_over_365": ("clinic_queue/right.py", _AGE, "days // 365"),
    "days_over_365_25": ("clinic_queue/right.py", _AGE, "int(days / 365.25)"),
    "birthday_a_day_late": ("clinic_queue/right.c", "old < 7 * 372", "old <= 7 * 372"),
    "child_under_6": ("clinic_queue/right.c", "7 * 372", "6 * 372"),
    "older_child_first": ("clinic_queue/right.c", "old + 1 :", "7 * 372 - old :"),
    "younger_adult_first": (
        "clinic_queue/right.c",
        "7 * 372 ? old + 1 :",
        "7 * 372 ? old + 1 : old < 65 * 372 ? 41000 + old :",
        "KEYS - old",
        "50000 - old",
    ),
    "whole_years_compared": ("clinic_queue/right.py", _KEY, "age if age <= 6 else 200 - age"),
    "thirty_day_months": ("clinic_queue/right.c", "372", "365", "* 31", "* 30"),
    "asker_never_joins": ("clinic_queue/right.c", "i <= KEYS;", "!asks && i <= KEYS;"),
}

# Those with no model, by a few words of the hint that they must get.
HINTED = {
    "Check the buffer": ("sbc/right.c", r'" %[^\n]"', r'" %49[^\n]%*[^\n]"'),
    "stop at a space": (
        "sbc/right.c",
        r'" %[^\n]"',
        '"%s"',
        "int deaths, shock,",
        "int deaths = 0, shock = 0,",
    ),
    "as octal": ("clinic_queue/right.c", "%d/%d/%d", "%i/%i/%i"),
    "quadratic time": (
        "clinic_queue/right.c",
        "static int tree[KEYS + 1];",
        "static volatile int keys[200000], joined;",
        "for (int i = key; i > 0; i -= i & -i) ahead += tree[i];",
        "for (int i = 0; i < joined; i++) ahead += keys[i] <= key;",
        "for (int i = key; i <= KEYS; i += i & -i) tree[i]++;",
        "keys[joined++] = key;",
    ),
}

# Mistakes that the grader has never heard of; the cases must catch them all the same.
UNLISTED = {
    "deaths in a float": ("sbc/right.cpp", "{deaths, cause};", "{(int)(float)deaths, cause};"),
    "best starts at one": ("sbc/right.java", "bestShock = 0", "bestShock = 1"),
    "dollar in a template": (
        "sbc/right.js",
        "`${best.deaths} ${verb} por ${best.cause}!!`",
        '`${best.deaths} ${verb} por @!!`.replace("@", best.cause)',
    ),
    "singular for 11 and 21": ("sbc/right.rs", 'deaths == "1"', "deaths.ends_with('1')"),
    "cause as a format": (
        "sbc/right.c",
        "strcpy(best, cause)",
        'snprintf(best, 128, cause, 0, "", "", "")',
    ),
    "name of at most 50": (
        "lifeboat/right.cpp",
        "stoi(age), name)",
        "stoi(age), name.substr(0, 50))",
    ),
    "doctor hides programmer": (
        "lifeboat/right.java",
        '!p[4].equals("S")',
        'p[3].equals("S") || !p[4].equals("S")',
    ),
    "key with room for 100 ages": ("lifeboat/right.js", "* 1000", "* 100"),
    "age from the name's digits": (
        "lifeboat/right.rs",
        "person[2].parse().unwrap()",
        "person.iter().flat_map(|field| field.split(' ')).find_map(|n| n.parse().ok()).unwrap()",
    ),
    "F anywhere in the line": ("lifeboat/right.py", 'sex == "F"', '"F;" in ";".join(person)'),
    "499 people": ("lifeboat/right.c", "count < 500", "count < 499"),
    "the 31st read as the 30th": (
        "clinic_queue/right.cpp",
        "born = y * 10000 + m * 100 + d",
        "born = y * 10000 + m * 100 + (d > 30 ? 30 : d)",
    ),
    "ages capped at 120": (
        "clinic_queue/right.java",
        "65536 - old;",
        "65536 - Math.min(old, 43830);",
    ),
    "16-bit counters": ("clinic_queue/right.js", "Int32Array", "Uint16Array"),
    "months of 28 days": ("clinic_queue/right.rs", "parts[2] * 31", "parts[2] * 28"),
    "no 29 February": (
        "clinic_queue/right.py",
        _AGE,
        "6 + (born <= day.replace(year=day.year - 7))",
    ),
}


def write(folder, right, *edits):
    """Writes the edited program as PROBLEM.ext, and returns the problem and the file."""
    right = SOLUTIONS / right
    source = right.read_text()
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    folder.mkdir(parents=True, exist_ok=True)
    (file := folder / (right.parent.name + right.suffix)).write_text(source)
    return right.parent.name, file
