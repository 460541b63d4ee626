-- A store of format 1, as its release wrote it. Never change this file: every later release has to
-- open it. The secrets behind its hashes are in store_test.cpp.
PRAGMA journal_mode = WAL;
PRAGMA application_id = 1399612261;
PRAGMA user_version = 1;

CREATE TABLE users (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  password_hash TEXT,
  created INTEGER NOT NULL
) STRICT;
CREATE TABLE user_roles (
  user INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
  role TEXT NOT NULL,
  PRIMARY KEY (user, role)
) STRICT, WITHOUT ROWID;
CREATE TABLE tokens (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  user INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
  hash TEXT NOT NULL UNIQUE,
  label TEXT NOT NULL,
  created INTEGER NOT NULL,
  expires INTEGER
) STRICT;
CREATE INDEX tokens_by_user ON tokens (user);
CREATE TABLE sessions (
  hash TEXT PRIMARY KEY,
  user INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
  created INTEGER NOT NULL,
  expires INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX sessions_by_user ON sessions (user);
CREATE INDEX sessions_by_expiry ON sessions (expires);

CREATE TABLE audit (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  time INTEGER NOT NULL,
  user TEXT,
  via TEXT,
  address TEXT,
  action TEXT NOT NULL,
  outcome TEXT NOT NULL,
  reason TEXT,
  cluster TEXT,
  topics TEXT NOT NULL, -- A JSON array
  began INTEGER,
  details TEXT NOT NULL -- A JSON object
) STRICT;
CREATE TABLE audit_copies (
  cluster TEXT NOT NULL,
  topic TEXT NOT NULL,
  last_id INTEGER NOT NULL,
  PRIMARY KEY (cluster, topic)
) STRICT, WITHOUT ROWID;
CREATE TABLE searches (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  owner TEXT NOT NULL,
  name TEXT NOT NULL,
  cluster TEXT NOT NULL,
  updated INTEGER NOT NULL,
  search TEXT NOT NULL, -- A JSON object
  view TEXT, -- A JSON object
  UNIQUE (owner, name)
) STRICT;
CREATE TRIGGER searches_leave_with_user AFTER DELETE ON users BEGIN
  DELETE FROM searches WHERE owner = old.name;
END;

INSERT INTO users VALUES
  (1, 'reader', '$argon2id$v=19$m=65536,t=2,p=1$bZx7Cg5S9De7XUUQQv/wIw$CWF/DgP8ne+TcTsjDm8B4wKLHBde9qdYF6El71N5n1o', 1760000000000),
  (2, 'robot', NULL, 1760000001000);
INSERT INTO user_roles VALUES (1, 'payments'), (1, 'support'), (2, 'support');
INSERT INTO tokens VALUES
  (1, 2, 'KrGT9BxiCmEAGk4VuWttBFGhHrSODsWZyRS6Ntrz0DA', 'nightly', 1760000002000, NULL);
INSERT INTO sessions VALUES
  ('txCgrWXm4AU1kWpaLoz2mIigoLx701-90QiiTztPRGY', 1, 1760000003000, 1760043203000);
INSERT INTO searches VALUES
  (1, 'reader', 'Late orders', 'main', 1760000004000,
   '{"topics":["orders"],"conditions":["$.retries > 3"]}', '{"columns":["key"]}');
INSERT INTO audit VALUES
  (1, 1760000005000, 'reader', 'session', '127.0.0.1', 'read', 'started', NULL, 'main', '["orders"]', NULL, '{"conditions":1}'),
  (2, 1760000006000, 'reader', 'session', '127.0.0.1', 'read', 'done', NULL, 'main', '["orders"]', 1, '{"matched":7}'),
  (3, 1760000007000, NULL, NULL, '::1', 'sign-in', 'refused', 'unauthenticated', NULL, '[]', NULL, '{}');
INSERT INTO audit_copies VALUES ('main', 'sluice-audit', 2);
-- Searches 2 to 5 were deleted.
UPDATE sqlite_sequence SET seq = 5 WHERE name = 'searches';
