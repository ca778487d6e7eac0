CREATE TABLE _scrapeflow_ledger_item (
	id TEXT NOT NULL,
	format INTEGER,
	entry TEXT,
	state TEXT,
	PRIMARY KEY (id)
);
INSERT INTO "_scrapeflow_ledger_item" VALUES('aaa7f7aebd6edd0563e776cdfeebd9fa',1,'"input:6a48090ffee9194ba08f0685b8621291b943340c0d5daa7a5dc456f621bbf686:{folder}/done.csv"','"{\"name\": \"done.csv\", \"size\": 21, \"line\": 3, \"serial\": 1, \"fault\": null}"');
INSERT INTO "_scrapeflow_ledger_item" VALUES('9f0436b9113902ffa27119e03d245eaf',1,'"input:64959351c92dbcb991c3969c9667643a0caca0185b230f63dc53523ff24811eb:{folder}/grown.csv"','"{\"name\": \"grown.csv\", \"size\": 14, \"line\": 2, \"serial\": 1, \"fault\": null}"');
CREATE TABLE item (
	sku TEXT,
	price DECIMAL_TEXT
);
INSERT INTO "item" VALUES('a','1.50');
INSERT INTO "item" VALUES('b','2');
INSERT INTO "item" VALUES('c','3');
