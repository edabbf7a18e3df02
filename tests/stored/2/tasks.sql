BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('2');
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
	course_key VARCHAR NOT NULL, zone VARCHAR, 
	PRIMARY KEY (id), 
	FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "tasks" VALUES(1,1,'Essay',2.0,'2027-03-15T16:00:00Z',NULL,'normal',NULL,'every week',0,'[]',NULL,1,0,'essay ','','Europe/Berlin');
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
INSERT INTO "writes" VALUES(1,'2026-12-26-ed25fb2776a5a72d0580','5d9648b041df32c5b71d44d0816a0e654b5aafa3467c85c9a2b7496da348e450','[{"title": "Essay", "hours": 2.0, "due": "2027-03-15T16:00:00Z", "course": null, "priority": "normal", "notes": null, "repeat": "every week", "done": false, "log": [], "source": null, "zone": "Europe/Berlin", "id": 1, "version": 1, "deleted": false, "spent_hours": 0.0}]',1.79827929346220755577e+09);
CREATE INDEX tasks_by_owner ON tasks (user_id, deleted, done, due);
CREATE INDEX writes_by_age ON writes (user_id, at);
CREATE INDEX ix_failed_logins_who ON failed_logins (who);
COMMIT;
