BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('3');
CREATE TABLE failed_logins (
	id INTEGER NOT NULL, 
	who VARCHAR NOT NULL, 
	at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE tasks (
	id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	title VARCHAR NOT NULL, 
	hours DOUBLE, 
	due VARCHAR, 
	course VARCHAR, 
	priority VARCHAR NOT NULL, 
	notes TEXT, 
	repeat VARCHAR, 
	done BOOLEAN NOT NULL, 
	log JSON NOT NULL, 
	source JSON, 
	version INTEGER NOT NULL, 
	deleted BOOLEAN NOT NULL, 
	search_key VARCHAR NOT NULL, 
	course_key VARCHAR NOT NULL, zone VARCHAR, start VARCHAR, ends VARCHAR, place VARCHAR, link VARCHAR, weight DOUBLE, mark DOUBLE, parent INTEGER, kind VARCHAR DEFAULT 'task' NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "tasks" VALUES(1,1,'Midterm',12.0,'2027-02-10T13:00:00Z','BIO 101','normal',NULL,NULL,0,'[]',NULL,1,0,'midterm bio 101','bio 101',NULL,NULL,'2027-02-10T15:00:00Z','Hall B',NULL,30.0,NULL,NULL,'exam');
INSERT INTO "tasks" VALUES(2,1,'Paper',NULL,'2027-03-15','History','normal',NULL,NULL,0,'[]',NULL,2,0,'paper history','history',NULL,'2027-03-01',NULL,NULL,'https://example.edu/paper',NULL,NULL,NULL,'task');
INSERT INTO "tasks" VALUES(3,1,'Outline',2.0,NULL,'History','normal',NULL,NULL,0,'[]',NULL,2,0,'outline history','history',NULL,NULL,NULL,NULL,NULL,NULL,85.0,2,'task');
CREATE TABLE users (
	id INTEGER NOT NULL, 
	name VARCHAR NOT NULL, 
	password_hash VARCHAR NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name)
);
INSERT INTO "users" VALUES(1,'deskmate-built-in','x');
CREATE TABLE writes (
	user_id INTEGER NOT NULL, 
	"key" VARCHAR NOT NULL, 
	fingerprint VARCHAR NOT NULL, 
	reply TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	PRIMARY KEY (user_id, "key"), 
	FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "writes" VALUES(1,'2026-12-26-e003c125c728179b057b','e174c25f7c3d8a3a95f64e901a60945a6fb64926cfe5cf4b8f33e3e27572d6ab','[{"title": "Midterm", "hours": 12.0, "due": "2027-02-10T13:00:00Z", "course": "BIO 101", "priority": "normal", "notes": null, "repeat": null, "done": false, "log": [], "source": null, "zone": null, "start": null, "parent": null, "kind": "exam", "ends": "2027-02-10T15:00:00Z", "place": "Hall B", "link": null, "weight": 30.0, "mark": null, "id": 1, "version": 1, "deleted": false, "spent_hours": 0.0}]',1.79828189326411223411e+09);
INSERT INTO "writes" VALUES(1,'2026-12-26-6e4e4fd9a9ce267bee78','7d08f2d0a7da77696fa88ee8436e0eef4c536334a2c6a2f5d43008d6cf310d1b','[{"title": "Paper", "hours": null, "due": "2027-03-15", "course": "HIST 210", "priority": "normal", "notes": null, "repeat": null, "done": false, "log": [], "source": null, "zone": null, "start": "2027-03-01", "parent": null, "kind": "task", "ends": null, "place": null, "link": "https://example.edu/paper", "weight": null, "mark": null, "id": 2, "version": 1, "deleted": false, "spent_hours": 0.0}]',1.79828189409968328474e+09);
INSERT INTO "writes" VALUES(1,'2026-12-26-4c4b8ecf0b6d5c1f0233','5c54ba99012afbb468f335ef89d74e722a1e6522bfaf2348a4c0be4927bf6ad3','[{"title": "Outline", "hours": 2.0, "due": null, "course": "HIST 210", "priority": "normal", "notes": null, "repeat": null, "done": false, "log": [], "source": null, "zone": null, "start": null, "parent": 2, "kind": "task", "ends": null, "place": null, "link": null, "weight": null, "mark": 85.0, "id": 3, "version": 1, "deleted": false, "spent_hours": 0.0}]',1.79828189489368915556e+09);
INSERT INTO "writes" VALUES(1,'2026-12-26-4ff674359bb06de2a272','ea687d7e41ed430f9cc63f76b54736d4b8f4960b6b7cc4744f95ffd685840aa7','[{"title": "Paper", "hours": null, "due": "2027-03-15", "course": "History", "priority": "normal", "notes": null, "repeat": null, "done": false, "log": [], "source": null, "zone": null, "start": "2027-03-01", "parent": null, "kind": "task", "ends": null, "place": null, "link": "https://example.edu/paper", "weight": null, "mark": null, "id": 2, "version": 2, "deleted": false, "spent_hours": 0.0}, {"title": "Outline", "hours": 2.0, "due": null, "course": "History", "priority": "normal", "notes": null, "repeat": null, "done": false, "log": [], "source": null, "zone": null, "start": null, "parent": 2, "kind": "task", "ends": null, "place": null, "link": null, "weight": null, "mark": 85.0, "id": 3, "version": 2, "deleted": false, "spent_hours": 0.0}]',1.79828189577979040145e+09);
CREATE INDEX tasks_by_owner ON tasks (user_id, deleted, done, due);
CREATE INDEX writes_by_age ON writes (user_id, at);
CREATE INDEX ix_failed_logins_who ON failed_logins (who);
COMMIT;
