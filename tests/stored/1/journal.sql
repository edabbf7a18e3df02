BEGIN TRANSACTION;
CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT, turn INTEGER NOT NULL, key TEXT NOT NULL, kind TEXT NOT NULL,
    place TEXT NOT NULL, state TEXT NOT NULL, summary TEXT NOT NULL, intent TEXT NOT NULL, outcome TEXT
);
INSERT INTO "steps" VALUES(1,1,'2026-12-25-c3351aa4d621c75ab3d0','tasks','the built-in server','done','["Added #1 Essay \u00b7 2 h \u00b7 due Mon 15 Mar 2027 17:00 \u00b7 every week"]','[null]','[{"title": "Essay", "hours": 2.0, "due": "2027-03-15T16:00:00Z", "course": null, "priority": "normal", "notes": null, "repeat": "every week", "done": false, "log": [], "source": null, "id": 1, "deleted": false}]');
INSERT INTO "steps" VALUES(2,1,'2026-12-25-23d8978d449e2a3f9b90','tasks','the built-in server','done','["Logged 30 min on 2026-12-25 for #1 Essay \u00b7 2 h \u00b7 30 min spent \u00b7 due Mon 15 Mar 2027 17:00 \u00b7 every week"]','[{"title": "Essay", "hours": 2.0, "due": "2027-03-15T16:00:00Z", "course": null, "priority": "normal", "notes": null, "repeat": "every week", "done": false, "log": [], "source": null}]','[{"title": "Essay", "hours": 2.0, "due": "2027-03-15T16:00:00Z", "course": null, "priority": "normal", "notes": null, "repeat": "every week", "done": false, "log": [{"day": "2026-12-25", "hours": 0.5}], "source": null, "id": 1, "deleted": false}]');
INSERT INTO "steps" VALUES(3,1,'2026-12-25-714d707093a754865ddd','write','{folder}','done','["Edited notes.txt (+1 \u22121 lines)"]','{"path": "{folder}/notes.txt", "name": "notes.txt", "folders": [], "old": "cba06b5736faf67e54b07b561eae94395e774c517a7d910a54369e1263ccfbd4", "new": "11507a0e2f5e69d5dfa40a62a1bd7b6ee57e6bcd85c67c9b8431b36fff21c437"}','null');
CREATE TABLE turns (id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, request TEXT NOT NULL);
INSERT INTO "turns" VALUES(1,1.79823655964141511918e+09,'Add an essay');
CREATE INDEX steps_by_turn ON steps (turn);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('turns',1);
INSERT INTO "sqlite_sequence" VALUES('steps',3);
COMMIT;
PRAGMA user_version = 1;
