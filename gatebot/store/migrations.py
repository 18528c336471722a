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
    # Version 2. All that version 1 stored belongs to the first workspace, whose id is ''.
    """
    CREATE TABLE workspaces (id TEXT PRIMARY KEY, data TEXT);
    CREATE TABLE progress (workspace TEXT PRIMARY KEY, published INTEGER, data TEXT);
    INSERT INTO progress SELECT '', json_extract(data, '$.published'), json_object(
        'workspace', '',
        'met_at', iif(json_extract(data, '$.met_decisions'), 0, NULL),
        'position', json_extract(data, '$.position'),
        'published', json_extract(data, '$.published'),
        'woke_for', json_extract(data, '$.woke_for'),
        'restored_at', json_extract(data, '$.restored_at'),
        'has_tickets', json('true')
    ) FROM meta WHERE json_extract(data, '$.workspace') != '';

    ALTER TABLE packets RENAME TO old;
    CREATE TABLE packets (
        workspace TEXT, id TEXT, state TEXT, fingerprint TEXT, since REAL, noticed_at REAL, due_at REAL,
        data TEXT, PRIMARY KEY (workspace, id)
    );
    INSERT INTO packets SELECT '', * FROM old ORDER BY rowid;
    DROP TABLE old;
    UPDATE packets SET data = json_set(data, '$.event', 'lose_track')
        WHERE json_extract(data, '$.event') = 'lose_ticket';
    UPDATE packets SET data = json_set(data, '$.undo_shown_at', since) WHERE state = 'approved';
    CREATE INDEX packets_by_state ON packets (state, workspace, noticed_at);
    CREATE INDEX packets_by_fingerprint ON packets (fingerprint);
    CREATE INDEX packets_by_due ON packets (due_at) WHERE due_at IS NOT NULL;
    CREATE INDEX packets_by_amount ON packets (CAST(json_extract(data, '$.amount') AS REAL))
        WHERE state = 'waiting';

    ALTER TABLE revisions RENAME TO old;
    CREATE TABLE revisions (
        workspace TEXT, packet_id TEXT, number INTEGER, created_at REAL, fingerprint TEXT, title_key TEXT,
        files_key TEXT, resembles TEXT, data TEXT, summary_key TEXT, content_key TEXT,
        PRIMARY KEY (workspace, packet_id, number)
    );
    INSERT INTO revisions SELECT '', *, NULL, NULL FROM old ORDER BY rowid;
    DROP TABLE old;
    CREATE INDEX revisions_by_fingerprint ON revisions (workspace, fingerprint, created_at);
    CREATE INDEX revisions_by_title ON revisions (workspace, title_key, created_at);
    CREATE INDEX revisions_by_files ON revisions (workspace, files_key, created_at);
    CREATE INDEX revisions_by_content ON revisions (workspace, content_key);
    CREATE INDEX revisions_by_summary ON revisions (workspace, summary_key, created_at);
    CREATE INDEX revisions_by_likeness ON revisions (workspace, resembles);

    ALTER TABLE entries RENAME TO old;
    CREATE TABLE entries (
        workspace TEXT, position INTEGER, packet_id TEXT, at REAL, by_owner INTEGER, about TEXT, data TEXT,
        PRIMARY KEY (workspace, position)
    );
    INSERT INTO entries SELECT '', * FROM old ORDER BY position;
    DROP TABLE old;
    CREATE INDEX entries_by_subject ON entries (workspace, about) WHERE about IS NOT NULL;
    CREATE INDEX entries_by_time ON entries (at);
    CREATE INDEX entries_by_packet ON entries (workspace, packet_id);

    ALTER TABLE watches RENAME TO old;
    CREATE TABLE watches (workspace TEXT, packet_id TEXT, data TEXT, PRIMARY KEY (workspace, packet_id));
    INSERT INTO watches SELECT '', * FROM old;
    DROP TABLE old;

    ALTER TABLE approvals ADD workspace TEXT DEFAULT '';
    ALTER TABLE approvals ADD claimed_by TEXT;
    UPDATE approvals SET data = json_set(data, '$.agent', coalesce((
        SELECT json_extract(data, '$.agent') FROM packets
        WHERE workspace = '' AND id = json_extract(approvals.data, '$.packet_id')
    ), ''));
    UPDATE approvals SET data = json_set(approvals.data, '$.title', found.title, '$.by', found.by) FROM (
        SELECT json_extract(text, '$.id') AS id, json_extract(text, '$.title') AS title,
            json_extract(text, '$.by.name') AS by
        FROM (SELECT json_extract(data, '$.text') AS text FROM entries WHERE by_owner)
    ) AS found WHERE found.id = approvals.id;
    UPDATE approvals SET data = json_set(
        approvals.data, '$.state', state, '$.event', json_extract(packets.data, '$.event'), '$.since', since,
        '$.note', coalesce(json_extract(packets.data, '$.note'), '')
    ) FROM packets WHERE json_extract(packets.data, '$.approval') = approvals.id
        AND (packets.workspace, packets.id) = ('', json_extract(approvals.data, '$.packet_id'));
    DROP INDEX approvals_with_money;
    CREATE INDEX approvals_that_count ON approvals (currency, amount, at, workspace, id, released_by)
        WHERE amount IS NOT NULL AND released_by IS NULL;
    CREATE INDEX approvals_by_time ON approvals (at);
    CREATE INDEX approvals_by_claim ON approvals (claimed_by) WHERE claimed_by IS NOT NULL;

    ALTER TABLE cards ADD workspace TEXT DEFAULT '';
    ALTER TABLE cards ADD missed INTEGER DEFAULT 0;
    CREATE INDEX cards_to_edit ON cards (json_extract(data, '$.answered_at') DESC, after DESC) WHERE is_stale;
    CREATE INDEX cards_missed ON cards (missed) WHERE missed;
    UPDATE cards SET data = json_set(data, '$.closed_as.event', 'lose_track')
        WHERE json_extract(data, '$.closed_as.event') = 'lose_ticket';

    CREATE TABLE amendments (
        workspace TEXT, packet_id TEXT, number INTEGER, fingerprint TEXT, data TEXT,
        PRIMARY KEY (workspace, packet_id, number, fingerprint)
    );
    CREATE TABLE instructions (
        id TEXT PRIMARY KEY, workspace TEXT, is_open INTEGER, is_rule INTEGER, data TEXT
    );
    CREATE INDEX instructions_in_force ON instructions (workspace) WHERE is_open OR is_rule;
    CREATE TABLE standing (id TEXT PRIMARY KEY, workspace TEXT, content_key TEXT, until REAL, data TEXT);

    CREATE INDEX questions_shelving ON questions (ref) WHERE json_extract(data, '$.shelving') IS NOT NULL;

    ALTER TABLE letters RENAME TO outbox;
    ALTER TABLE outbox ADD workspace TEXT DEFAULT ''
    """,
    # Version 3. Every row names its workspace, and a call says whether it may go unreported.
    """
    UPDATE packets SET data = json_set(data, '$.workspace', workspace);
    UPDATE revisions SET data = json_set(data, '$.workspace', workspace);
    UPDATE amendments SET data = json_set(data, '$.workspace', workspace);
    UPDATE entries SET data = json_set(data, '$.workspace', workspace);
    UPDATE approvals SET data = json_set(data, '$.workspace', workspace);
    UPDATE watches SET data = json_set(data, '$.workspace', workspace);
    UPDATE outbox SET data = json_set(data, '$.workspace', workspace);
    UPDATE cards SET data = json_set(data, '$.workspace', workspace);
    UPDATE cards SET data = json_set(data, '$.closed_as.workspace', workspace)
        WHERE json_extract(data, '$.closed_as') NOT NULL;
    UPDATE questions SET data = json_set(data, '$.targets', json((
        SELECT json_group_array(json(json_insert(value, '$[2]', ''))) FROM json_each(data, '$.targets')
    )));

    UPDATE packets SET data = json_set(data, '$.may_go_unreported', json('true'))
        WHERE json_extract(data, '$.call_via') NOT IN ('exec', 'python', 'hermes');
    DELETE FROM standing
        WHERE id IN (SELECT json_extract(data, '$.standing') FROM approvals WHERE released_by = 'undo');

    UPDATE approvals SET data = json_set(approvals.data, '$.by_id', found.by_id) FROM (
        SELECT json_extract(text, '$.id') AS id, json_extract(text, '$.by.id') AS by_id
        FROM (SELECT json_extract(data, '$.text') AS text FROM entries WHERE at NOT NULL)
    ) AS found WHERE found.id = approvals.id;

    CREATE TABLE people (id INTEGER PRIMARY KEY, data TEXT);
    CREATE TABLE uploads (key TEXT PRIMARY KEY, data TEXT);
    CREATE INDEX standing_by_content ON standing (workspace, content_key);
    CREATE INDEX approvals_by_standing ON approvals (json_extract(data, '$.standing'), at)
        WHERE json_extract(data, '$.standing') NOT NULL;
    CREATE INDEX links_by_question ON links (json_extract(data, '$.question'));
    CREATE INDEX questions_by_owner ON questions (owner_id);
    CREATE INDEX standing_by_end ON standing (until);
    CREATE INDEX entries_by_owner ON entries (by_owner) WHERE packet_id NOT NULL;
    CREATE INDEX outbox_by_due ON outbox (due_at);
    CREATE INDEX outbox_by_slot ON outbox (slot)
    """,
)
