BEGIN TRANSACTION;
CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT, turn INTEGER NOT NULL, key TEXT NOT NULL, kind TEXT NOT NULL,
    place TEXT NOT NULL, state TEXT NOT NULL, summary TEXT NOT NULL, intent TEXT NOT NULL, outcome TEXT
);
INSERT INTO "steps" VALUES(1,1,'2026-12-26-ed25fb2776a5a72d0580','tasks','the built-in server','done','["Added #1 Essay \u00b7 2 h \u00b7 due Mon 15 Mar 2027 17:00 \u00b7 every week"]','[null]','[{"title": "Essay", "hours": 2.0, "due": "2027-03-15T16:00:00Z", "course": null, "priority": "normal", "notes": null, "repeat": "every week", "done": false, "log": [], "source": null, "zone": "Europe/Berlin", "id": 1, "deleted": false}]');
CREATE TABLE turns (id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, request TEXT NOT NULL);
INSERT INTO "turns" VALUES(1,1.79827929343509101871e+09,'add 2h Essay');
CREATE INDEX steps_by_turn ON steps (turn);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('turns',1);
INSERT INTO "sqlite_sequence" VALUES('steps',1);
COMMIT;
PRAGMA user_version = 1;
