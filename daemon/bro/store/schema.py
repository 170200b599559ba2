"""The core's tables. A released migration is never edited: a change is a new one at the end."""

MIGRATIONS = [
    """
    -- Every message or request ever taken. The primary key is what makes a claim atomic.
    CREATE TABLE claims (id TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;

    -- Claimed messages that have not run yet.
    CREATE TABLE queue (
        number INTEGER PRIMARY KEY,
        request TEXT NOT NULL,
        created_at INTEGER NOT NULL,
        held INTEGER NOT NULL DEFAULT 0,
        released INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX queue_order ON queue (held, created_at);

    -- What a terminal or an agent was told, kept for a few minutes in case it asks again.
    CREATE TABLE results (id TEXT PRIMARY KEY, value TEXT NOT NULL, at INTEGER NOT NULL) WITHOUT ROWID;

    -- Authentic events already opened, so that a replay costs neither a signature check nor a decryption.
    CREATE TABLE seen (id TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE ignored (reason TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE cursors (feed TEXT, relay TEXT, at INTEGER NOT NULL, PRIMARY KEY (feed, relay)) WITHOUT ROWID;

    -- Our own messages, recorded before they are sent, with what each is about.
    CREATE TABLE sent (id TEXT PRIMARY KEY, at INTEGER NOT NULL, topic TEXT, published_at REAL) WITHOUT ROWID;

    CREATE TABLE outbox (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        route TEXT NOT NULL,
        urgent INTEGER NOT NULL,
        message_id TEXT NOT NULL,
        event TEXT NOT NULL,
        seal TEXT,
        expires_at INTEGER NOT NULL
    );
    CREATE INDEX outbox_order ON outbox (urgent, number, route);
    CREATE INDEX outbox_message ON outbox (message_id);
    CREATE TABLE deliveries (
        parcel INTEGER REFERENCES outbox ON DELETE CASCADE,
        relay TEXT,
        refusal TEXT,
        PRIMARY KEY (parcel, relay)
    ) WITHOUT ROWID;

    CREATE TABLE jobs (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        lane TEXT NOT NULL,
        payload TEXT NOT NULL,
        request TEXT,
        started INTEGER NOT NULL DEFAULT 0,
        acknowledged INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX jobs_order ON jobs (lane, number);

    CREATE TABLE timers (
        name TEXT,
        key TEXT,
        at REAL NOT NULL,
        payload TEXT NOT NULL,
        held INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (name, key)
    ) WITHOUT ROWID;
    CREATE INDEX timers_order ON timers (held, at);

    -- Confirmations, offers of #force and questions that wait for the owner.
    CREATE TABLE prompts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL,
        number INTEGER,
        origin TEXT NOT NULL,
        text TEXT NOT NULL,
        action TEXT NOT NULL,
        payload TEXT NOT NULL,
        message_id TEXT,
        created_at REAL NOT NULL,
        expires_at REAL NOT NULL
    );

    CREATE TABLE vectors (
        collection TEXT,
        id INTEGER,
        model TEXT NOT NULL,
        vector BLOB NOT NULL,
        PRIMARY KEY (collection, id)
    );
    """,
    """
    -- `urgent` holds a `Priority`. A home that has stepped down parks what it would have sent.
    ALTER TABLE outbox ADD COLUMN parked INTEGER NOT NULL DEFAULT 0;
    -- A message that took another route stands for the one that was refused.
    ALTER TABLE sent ADD COLUMN stands_for TEXT;
    """,
    """
    -- Only the bus looks its parcels up by message, and each index adds a page to every commit.
    DROP INDEX outbox_message;
    CREATE INDEX outbox_letters ON outbox (message_id) WHERE route = 'bus';
    """,
]
