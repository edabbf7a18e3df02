BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('7');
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
	course_key VARCHAR NOT NULL, zone VARCHAR, start VARCHAR, ends VARCHAR, place VARCHAR, link VARCHAR, weight DOUBLE, mark DOUBLE, parent INTEGER, kind VARCHAR DEFAULT 'task' NOT NULL, stored_at DOUBLE, done_at VARCHAR, points DOUBLE, bonus BOOLEAN DEFAULT 0 NOT NULL, drop_lowest INTEGER, item_count INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(user_id) REFERENCES users (id)
);
INSERT INTO "tasks" VALUES(1,1,'Quizzes',NULL,NULL,'BIO 101','normal',NULL,NULL,0,'[]',NULL,1,0,'quizzes bio 101','bio 101',NULL,NULL,NULL,NULL,NULL,20.0,NULL,NULL,'task',1.79875094898977947238e+09,NULL,NULL,0,2,11);
INSERT INTO "tasks" VALUES(2,1,'Quiz 1',NULL,NULL,'BIO 101','normal',NULL,NULL,0,'[]',NULL,1,0,'quiz 1 bio 101','bio 101',NULL,NULL,NULL,NULL,NULL,NULL,90.0,1,'task',1.79875094900561594965e+09,NULL,20.0,0,NULL,NULL);
INSERT INTO "tasks" VALUES(3,1,'Field trip',NULL,NULL,'BIO 101','normal',NULL,NULL,0,'[]',NULL,1,0,'field trip bio 101','bio 101',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,'task',1.79875094903024864193e+09,NULL,5.0,1,NULL,NULL);
CREATE TABLE users (
	id INTEGER NOT NULL, 
	name VARCHAR NOT NULL, 
	password_hash VARCHAR NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name)
);
INSERT INTO "users" VALUES(1,'deskmate-built-in','');
CREATE TABLE writes (
	user_id INTEGER NOT NULL, 
	"key" VARCHAR NOT NULL, 
	fingerprint VARCHAR NOT NULL, 
	reply TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	PRIMARY KEY (user_id, "key"), 
	FOREIGN KEY(user_id) REFERENCES users (id)
);
CREATE INDEX tasks_by_owner ON tasks (user_id, deleted, done, due);
CREATE INDEX writes_by_age ON writes (user_id, at);
CREATE INDEX ix_failed_logins_who ON failed_logins (who);
COMMIT;
