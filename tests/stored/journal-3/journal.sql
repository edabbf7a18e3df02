BEGIN TRANSACTION;
CREATE TABLE automatic (turn INTEGER PRIMARY KEY);
INSERT INTO "automatic" VALUES(3);
CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT, turn INTEGER NOT NULL, key TEXT NOT NULL, kind TEXT NOT NULL,
    place TEXT NOT NULL, state TEXT NOT NULL, summary TEXT NOT NULL, intent TEXT NOT NULL, outcome TEXT
);
INSERT INTO "steps" VALUES(1,1,'2026-12-26-44fd69f060d68a299b87','tasks','the built-in server','done','["Added #1 Essay \u00b7 due Sun 10 Jan 2027"]','[null]','[{"title": "Essay", "hours": null, "due": "2027-01-10", "course": null, "priority": "normal", "notes": null, "repeat": null, "done": false, "log": [], "source": {"origin": "55faf03eea900a22", "key": "event-assignment-1", "said": "", "title": "Essay", "course": null, "due": "2027-01-10", "hours": null, "priority": "normal", "done": false}, "zone": null, "start": null, "parent": null, "kind": "task", "ends": null, "place": null, "link": null, "weight": null, "mark": null, "id": 1, "deleted": false}]');
INSERT INTO "steps" VALUES(2,1,'2026-12-26-35bf0794d002434934ff','write','{home}','done','["Saved your feeds, now with the feed at 127.0.0.1"]','{"path": "{home}/feeds.json", "name": "your feeds", "folders": [], "landmarks": {"/": true}, "identities": {}, "old": null, "new": "40c5562d92e7e604cab86f3b194a9c5c3e0c3984446e5504b368fd6a3228a49e"}','null');
INSERT INTO "steps" VALUES(3,2,'2026-12-26-3a53eb25f8c25ff0ca2a','tasks','the built-in server','done','["Updated #1 Essay \u00b7 3 h \u00b7 due Sun 10 Jan 2027"]','[{"title": "Essay", "hours": null, "due": "2027-01-10", "course": null, "priority": "normal", "notes": null, "repeat": null, "done": false, "log": [], "source": {"origin": "55faf03eea900a22", "key": "event-assignment-1", "said": "", "title": "Essay", "course": null, "due": "2027-01-10", "hours": null, "priority": "normal", "done": false}, "zone": null, "start": null, "parent": null, "kind": "task", "ends": null, "place": null, "link": null, "weight": null, "mark": null}]','[{"title": "Essay", "hours": 3.0, "due": "2027-01-10", "course": null, "priority": "normal", "notes": null, "repeat": null, "done": false, "log": [], "source": {"origin": "55faf03eea900a22", "key": "event-assignment-1", "said": "", "title": "Essay", "course": null, "due": "2027-01-10", "hours": null, "priority": "normal", "done": false}, "zone": null, "start": null, "parent": null, "kind": "task", "ends": null, "place": null, "link": null, "weight": null, "mark": null, "id": 1, "deleted": false}]');
INSERT INTO "steps" VALUES(4,3,'2026-12-26-4c8352ffed3db959b61f','tasks','the built-in server','done','["Updated #1 Essay \u00b7 3 h \u00b7 due Wed 6 Jan 2027"]','[{"title": "Essay", "hours": 3.0, "due": "2027-01-10", "course": null, "priority": "normal", "notes": null, "repeat": null, "done": false, "log": [], "source": {"origin": "55faf03eea900a22", "key": "event-assignment-1", "said": "", "title": "Essay", "course": null, "due": "2027-01-10", "hours": null, "priority": "normal", "done": false}, "zone": null, "start": null, "parent": null, "kind": "task", "ends": null, "place": null, "link": null, "weight": null, "mark": null}]','[{"title": "Essay", "hours": 3.0, "due": "2027-01-06", "course": null, "priority": "normal", "notes": null, "repeat": null, "done": false, "log": [], "source": {"origin": "55faf03eea900a22", "key": "event-assignment-1", "said": "", "title": "Essay", "course": null, "due": "2027-01-06", "hours": null, "priority": "normal", "done": false}, "zone": null, "start": null, "parent": null, "kind": "task", "ends": null, "place": null, "link": null, "weight": null, "mark": null, "id": 1, "deleted": false}]');
CREATE TABLE turns (id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, request TEXT NOT NULL);
INSERT INTO "turns" VALUES(1,1.79828823197420597079e+09,'import (feeds)');
INSERT INTO "turns" VALUES(2,1798288232.89158,'edit 1');
INSERT INTO "turns" VALUES(3,1.79828823387434697149e+09,'sync');
CREATE INDEX steps_by_turn ON steps (turn);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('turns',3);
INSERT INTO "sqlite_sequence" VALUES('steps',4);
COMMIT;
PRAGMA user_version = 3;
