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
INSERT INTO "tasks" VALUES(1,1,'Essay',3.0,'2027-01-06',NULL,'normal',NULL,NULL,0,'[]','{"origin": "55faf03eea900a22", "key": "event-assignment-1", "said": "", "title": "Essay", "course": null, "due": "2027-01-06", "hours": null, "priority": "normal", "done": false}',3,0,'essay ','',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'task');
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
INSERT INTO "writes" VALUES(1,'2026-12-26-44fd69f060d68a299b87','8fa4df89e6395b2cab5a9de59c9207b577c3bed2021b76e32c8495b7512a4f44','[{"title": "Essay", "hours": null, "due": "2027-01-10", "course": null, "priority": "normal", "notes": null, "repeat": null, "done": false, "log": [], "source": {"origin": "55faf03eea900a22", "key": "event-assignment-1", "said": "", "title": "Essay", "course": null, "due": "2027-01-10", "hours": null, "priority": "normal", "done": false}, "zone": null, "start": null, "parent": null, "kind": "task", "ends": null, "place": null, "link": null, "weight": null, "mark": null, "id": 1, "version": 1, "deleted": false, "spent_hours": 0.0}]',1.79828823199997591972e+09);
INSERT INTO "writes" VALUES(1,'2026-12-26-3a53eb25f8c25ff0ca2a','941e2a61b8c18596dfd432043d4d4bde6e1ee347917b11353cc1fb146a5dce64','[{"title": "Essay", "hours": 3.0, "due": "2027-01-10", "course": null, "priority": "normal", "notes": null, "repeat": null, "done": false, "log": [], "source": {"origin": "55faf03eea900a22", "key": "event-assignment-1", "said": "", "title": "Essay", "course": null, "due": "2027-01-10", "hours": null, "priority": "normal", "done": false}, "zone": null, "start": null, "parent": null, "kind": "task", "ends": null, "place": null, "link": null, "weight": null, "mark": null, "id": 1, "version": 2, "deleted": false, "spent_hours": 0.0}]',1.79828823291305923458e+09);
INSERT INTO "writes" VALUES(1,'2026-12-26-4c8352ffed3db959b61f','baedd848cc71e9125c873856a34d4c2e62299b19a0c5c0ac1045afe7d551349a','[{"title": "Essay", "hours": 3.0, "due": "2027-01-06", "course": null, "priority": "normal", "notes": null, "repeat": null, "done": false, "log": [], "source": {"origin": "55faf03eea900a22", "key": "event-assignment-1", "said": "", "title": "Essay", "course": null, "due": "2027-01-06", "hours": null, "priority": "normal", "done": false}, "zone": null, "start": null, "parent": null, "kind": "task", "ends": null, "place": null, "link": null, "weight": null, "mark": null, "id": 1, "version": 3, "deleted": false, "spent_hours": 0.0}]',1.79828823388861894607e+09);
CREATE INDEX tasks_by_owner ON tasks (user_id, deleted, done, due);
CREATE INDEX writes_by_age ON writes (user_id, at);
CREATE INDEX ix_failed_logins_who ON failed_logins (who);
COMMIT;
