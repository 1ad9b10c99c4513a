"""Made-up downloads and gradebooks, in the layouts of each course system."""

from tools import SUM

MOODLE = {
    "Ana Sá_11_assignsubmission_file/main.py": SUM,
    "Ana Sá_11_assignsubmission_onlinetext/onlinetext.html": "Segue.",
    "Ana Sá_12_assignsubmission_file/main.py": "print(3)",
}
CANVAS = {"sáana_11_901_main.py": SUM, "sáana_LATE_12_902_main-1.py": "print(3)"}
LAYOUTS = {
    "moodle": MOODLE,
    "old moodle": {name.replace("/", "_/"): text for name, text in MOODLE.items()},
    "flat moodle": {name.replace("/", "_"): text for name, text in MOODLE.items()},
    "in a folder": {f"Lista 1/{name}": text for name, text in MOODLE.items()},
    "canvas": CANVAS,
    "vpl": {
        "Report.txt": "",
        "Sá Ana 11 ana/2026-10-09-08-00-00/main.py": "print(0)",
        "Sá Ana 11 ana/2026-10-10-07-00-00/main.py": SUM,
        "Sá Ana 11 ana/2026-10-10-07-00-00.ceg/execution.py": "",
        "Sá Ana 12 ana2/2026-10-10-07-00-00/main.py": "print(3)",
    },
}

# Each has a {} for the marks of students 11 and 12.
ENGLISH = (
    '\ufeffIdentifier,"Full name",Grade,"Maximum Grade","Grade can be changed",'
    '"Feedback comments"\r\n'
    '"Participant 11","Ana Sá",{},100.00,Yes,"Two\r\nlines, ""quoted"""\r\n'
    '"Participant 12","Ana Sá",{},100.00,Yes,\r\n"Participant 13","Rui Vaz",,100.00,Yes,\r\n'
)
PORTUGUESE = (
    'Identificador,"Nome completo",Nota,"Nota máxima"\n'
    'Participante11,"Ana Sá",{},"10,00"\nParticipante12,"Ana Sá",{},"10,00"'
)
RESAVED = PORTUGUESE.replace('"10,00"', "10").replace(",", ";").replace('"', "")
EXPORT = (
    "Student,ID,Section,Prova (5),Lista 1 (77),Current Score\n,,,Manual Posting,,\n"
    "    Points Possible,,,5.00,20.00,(read only)\n"
    '"Sá, Ana",11,A,4.50,{},9\n"Sá, Ana",12,A,EX,{},\n'
)
