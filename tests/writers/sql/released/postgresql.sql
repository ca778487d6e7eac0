CREATE TABLE _scrapeflow_ledger_item (
    id text NOT NULL,
    format bigint,
    entry text,
    state text
);
CREATE TABLE item (
    sku text,
    price numeric
);
INSERT INTO _scrapeflow_ledger_item VALUES ('ce21a4a8f238437883ee0a35d8f03b3a', 1, '"input:6a48090ffee9194ba08f0685b8621291b943340c0d5daa7a5dc456f621bbf686:{folder}/done.csv"', '"{\"name\": \"done.csv\", \"size\": 21, \"line\": 3, \"serial\": 1, \"fault\": null}"');
INSERT INTO _scrapeflow_ledger_item VALUES ('7f25c43c71678a13f4888210314d010b', 1, '"input:64959351c92dbcb991c3969c9667643a0caca0185b230f63dc53523ff24811eb:{folder}/grown.csv"', '"{\"name\": \"grown.csv\", \"size\": 14, \"line\": 2, \"serial\": 1, \"fault\": null}"');
INSERT INTO item VALUES ('a', 1.50);
INSERT INTO item VALUES ('b', 2);
INSERT INTO item VALUES ('c', 3);
ALTER TABLE ONLY _scrapeflow_ledger_item
    ADD CONSTRAINT _scrapeflow_ledger_item_pkey PRIMARY KEY (id);
