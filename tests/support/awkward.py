"""Texts of the kinds that trip question-generation software."""

WRAPPED = "Brindle  &  Oake opened a\r\ncopper foundry in\tVelmouth in 1874."
SYMBOLS = "The Zorvex™ pump moves 3½ m³ an hour 🚰 at the Cafe\u0301 Łąka ﬁlter plant."
MARKERS = "The log prints <pad>, </s> and <hl> before code 17 appears."
TWO_YEARS = "Orla founded the mill in 1910. Her rival shut his bakery in 1910."
LATE_FACT = "Rain fell all day.\n\n\n" * 400 + "The dam at Korrin holds 90 million litres."
UNPUNCTUATED = " ".join(f"stone{number % 97} mill" for number in range(1500))
ONE_WORD = "x7" * 25_000
REPEATED = "The ferry leaves Skarn at 7:15. " * 10
HEADED = "Halden Bridge\n\nIt was repainted in 1998."
FOREIGN = ("Die Brücke von Talheim wurde 1921 eröffnet.", "青石桥于1921年通车。")
BROKEN = "Let \ud835 be 12.\x00 The tur-\nbine spins.\x0c"
