"""The database's format. Each later version adds one script here; a released script never changes."""

# A row is JSON in `data`. The other columns repeat the fields that queries need.
MIGRATIONS = (
    """
    CREATE TABLE meta (data TEXT NOT NULL);
    INSERT INTO meta VALUES ('{}');

    CREATE TABLE packets (
        id TEXT PRIMARY KEY, state TEXT, fingerprint TEXT, since REAL, noticed_at REAL, due_at REAL, data TEXT
    );
    CREATE INDEX packets_by_state ON packets (state, noticed_at);
    CREATE INDEX packets_by_fingerprint ON packets (fingerprint);
    CREATE INDEX packets_by_due ON packets (due_at) WHERE due_at IS NOT NULL;

    CREATE TABLE revisions (
        packet_id TEXT, number INTEGER, created_at REAL, fingerprint TEXT, title_key TEXT, files_key TEXT,
        resembles TEXT, data TEXT, PRIMARY KEY (packet_id, number)
    );
    CREATE INDEX revisions_by_fingerprint ON revisions (fingerprint, created_at);
    CREATE INDEX revisions_by_title ON revisions (title_key, created_at);
    CREATE INDEX revisions_by_files ON revisions (files_key, created_at);
    CREATE INDEX revisions_by_likeness ON revisions (resembles);

    CREATE TABLE entries (
        position INTEGER PRIMARY KEY, packet_id TEXT, at REAL, by_owner INTEGER, about TEXT, data TEXT
    );
    CREATE INDEX entries_by_subject ON entries (about) WHERE about IS NOT NULL;
    CREATE INDEX entries_by_time ON entries (at);
    CREATE INDEX entries_by_packet ON entries (packet_id);

    CREATE TABLE approvals (
        id TEXT PRIMARY KEY, at REAL, amount TEXT, currency TEXT, is_plan INTEGER, released_by TEXT, data TEXT
    );
    CREATE INDEX approvals_with_money ON approvals (currency, at) WHERE amount IS NOT NULL;
    CREATE INDEX approvals_of_plans ON approvals (at) WHERE is_plan;

    CREATE TABLE cards (
        ref TEXT PRIMARY KEY, packet_id TEXT, is_current INTEGER, queued INTEGER, wanted INTEGER,
        urgent INTEGER, is_stale INTEGER, after INTEGER, due_at REAL, posted_at REAL, data TEXT
    );
    CREATE INDEX cards_by_packet ON cards (packet_id);
    CREATE INDEX cards_queued ON cards (wanted DESC, urgent DESC) WHERE queued;
    CREATE INDEX cards_stale ON cards (due_at) WHERE is_stale;
    CREATE INDEX cards_by_time ON cards (posted_at);

    CREATE TABLE links (
        chat_id INTEGER, message_id INTEGER, role TEXT, card TEXT, album TEXT, data TEXT,
        PRIMARY KEY (chat_id, message_id)
    );
    CREATE INDEX links_by_card ON links (card);
    CREATE INDEX links_by_album ON links (album) WHERE album != '';

    CREATE TABLE questions (ref TEXT PRIMARY KEY, topic TEXT, owner_id INTEGER, is_open INTEGER, data TEXT);
    CREATE INDEX questions_open ON questions (owner_id) WHERE is_open;

    CREATE TABLE letters (ref TEXT PRIMARY KEY, slot TEXT, after INTEGER, due_at REAL, data TEXT);

    CREATE TABLE updates (key TEXT PRIMARY KEY, at REAL, deferred TEXT, data TEXT);
    CREATE INDEX updates_deferred ON updates (at) WHERE deferred IS NOT NULL;

    CREATE TABLE watches (packet_id TEXT PRIMARY KEY, data TEXT);
    CREATE TABLE days_up (day TEXT PRIMARY KEY);
    """,
)
