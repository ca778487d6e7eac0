CREATE TABLE `_scrapeflow_ledger_item` (
  `id` varchar(752) CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin NOT NULL,
  `format` bigint(20) DEFAULT NULL,
  `entry` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin DEFAULT NULL,
  `state` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin DEFAULT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci ROW_FORMAT=DYNAMIC COMMENT='_scrapeflow_ledger_item';
INSERT INTO `_scrapeflow_ledger_item` VALUES
('4f9b31d6e3c4e1bc06f2f3bab9b11e84',1,'\"input:6a48090ffee9194ba08f0685b8621291b943340c0d5daa7a5dc456f621bbf686:{folder}/done.csv\"','\"{\\\"name\\\": \\\"done.csv\\\", \\\"size\\\": 21, \\\"line\\\": 3, \\\"serial\\\": 1, \\\"fault\\\": null}\"'),
('ffb7d4b91a72823c3c8c15d8a15b16da',1,'\"input:64959351c92dbcb991c3969c9667643a0caca0185b230f63dc53523ff24811eb:{folder}/grown.csv\"','\"{\\\"name\\\": \\\"grown.csv\\\", \\\"size\\\": 14, \\\"line\\\": 2, \\\"serial\\\": 1, \\\"fault\\\": null}\"');
CREATE TABLE `item` (
  `sku` longtext CHARACTER SET utf8mb4 COLLATE utf8mb4_nopad_bin DEFAULT NULL,
  `price` decimal(65,30) DEFAULT NULL
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci ROW_FORMAT=DYNAMIC COMMENT='item';
INSERT INTO `item` VALUES
('a',1.500000000000000000000000000000),
('b',2.000000000000000000000000000000),
('c',3.000000000000000000000000000000);
