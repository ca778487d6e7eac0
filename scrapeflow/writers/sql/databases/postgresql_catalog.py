"""Queries about a table in PostgreSQL's catalog. `:name` is its quoted name."""

import sqlalchemy as sa

# Domains are followed to their base type, also inside an array.
COLUMNS = sa.text("""
    WITH RECURSIVE typed AS (
        SELECT attnum, attname, atttypid AS type, atttypmod AS modifier, attnotnull AS required,
               attgenerated <> '' AS generated, attidentity = 'a' AS insert_only, false AS is_array
        FROM pg_attribute WHERE attrelid = to_regclass(:name) AND attnum > 0 AND NOT attisdropped
        UNION ALL
        SELECT attnum, attname, CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END,
               greatest(modifier, typtypmod), required OR typnotnull AND NOT is_array, generated,
               insert_only, is_array OR typtype <> 'd'
        FROM typed JOIN pg_type ON oid = type AND (typtype = 'd' OR typcategory = 'A')
    )
    SELECT attname, format_type(type, modifier), typcategory, is_array, required, generated, insert_only
    FROM typed JOIN pg_type ON oid = type AND typtype <> 'd' AND typcategory <> 'A' ORDER BY attnum
""")
# COPY refuses views and row-level security, and passes over rules.
NEEDS_INSERT = sa.text("""
    SELECT relkind = 'v' OR relhasrules OR row_security_active(oid)
    FROM pg_class WHERE oid = to_regclass(:name)
""")
LOOSE_COLUMNS = sa.text("""
    SELECT attname FROM pg_attribute JOIN pg_collation ON oid = attcollation
    WHERE attrelid = to_regclass(:name) AND NOT collisdeterministic
""")
SEQUENCES = sa.text("""
    SELECT attname, seqrelid::regclass::text FROM pg_attribute
    JOIN pg_sequence ON seqrelid = pg_get_serial_sequence(attrelid::regclass::text, attname)::regclass
    WHERE attrelid = to_regclass(:name) AND attnum > 0 AND NOT attisdropped AND seqincrement > 0
      AND has_sequence_privilege(seqrelid, 'SELECT') AND has_sequence_privilege(seqrelid, 'UPDATE')
""")
SCHEMA = sa.text("""
    SELECT coalesce(max(nspname), current_schema())
    FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE pg_class.oid = to_regclass(:name)
""")
# A failed CREATE INDEX CONCURRENTLY leaves an invalid index, which may enforce nothing.
UNIQUE_INDEXES = sa.text("""
    SELECT array_agg(attname::text) FROM pg_index
    JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY ((indkey::int2[])[0 : indnkeyatts - 1])
    WHERE indrelid = to_regclass(:name) AND indisunique AND indisvalid
      AND indpred IS NULL AND indexprs IS NULL
    GROUP BY indexrelid
""")
# All but the foreign keys that point to the table itself.
DEFERRED_CONSTRAINTS = sa.text("""
    SELECT format('%s.%I', connamespace::regnamespace, conname) FROM pg_constraint
    WHERE conrelid = to_regclass(:name) AND condeferred AND confrelid <> conrelid
""")
# The table itself or its partitions, where logical replication can't tell which row has changed.
PUBLISHED_WITHOUT_IDENTITY = sa.text("""
    SELECT c.oid::regclass::text FROM pg_class c
    WHERE (c.oid = to_regclass(:name) OR c.oid IN (SELECT relid FROM pg_partition_tree(to_regclass(:name))))
      AND relkind = 'r' AND relreplident = 'd' AND pg_has_role(relowner, 'USAGE')
      AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)
      AND EXISTS (
          SELECT FROM pg_publication_tables
          WHERE (schemaname, tablename) IN (
              SELECT nspname, relname FROM pg_class p JOIN pg_namespace n ON n.oid = p.relnamespace
              WHERE p.oid = c.oid OR p.oid IN (SELECT relid FROM pg_partition_ancestors(c.oid))
          )
      )
""")
