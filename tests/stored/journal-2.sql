BEGIN TRANSACTION;
CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT, turn INTEGER NOT NULL, key TEXT NOT NULL, kind TEXT NOT NULL,
    place TEXT NOT NULL, state TEXT NOT NULL, summary TEXT NOT NULL, intent TEXT NOT NULL, outcome TEXT
);
INSERT INTO "steps" VALUES(1,1,'2026-12-26-b858f9fcc1a19879c29b','creations','{folder}','done','["Copied a.txt \u2192 b.txt"]','{"files": {"{folder}/b.txt": "559aead08264d5795d3909718cdd05abd49572e84fe55590eef31a88a08fdffd"}, "folders": [], "landmarks": {"/": true, "{folder}": false}, "identities": {"{folder}": ["", 2589622, ["a.txt"]]}}','null');
CREATE TABLE turns (id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, request TEXT NOT NULL);
INSERT INTO "turns" VALUES(1,1.79828234150811600683e+09,'call copy_files {"copies":[{"source":"a.txt","destination":"b.txt"}]}');
CREATE INDEX steps_by_turn ON steps (turn);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('turns',1);
INSERT INTO "sqlite_sequence" VALUES('steps',1);
COMMIT;
PRAGMA user_version = 2;
