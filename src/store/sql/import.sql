-- Moving a SQLite store into PostgreSQL. The tables come from the catalogues, so a migration needs no change here.

-- A table with the column "one" has its one row from the start. Replicas are processes, and do not move.
-- name: tables_to_import.sqlite
SELECT name, is_seeded, 'SELECT count(*) FROM ' || quoted AS counting, 'DELETE FROM ' || quoted AS clearing,
       'SELECT ' || columns || ' FROM ' || quoted AS reading,
       'COPY ' || quoted || ' (' || columns || ') FROM STDIN' AS loading
FROM (SELECT tables.name, printf('"%w"', tables.name) AS quoted, max(fields.name = 'one') AS is_seeded,
             group_concat(printf('"%w"', fields.name)) AS columns
      FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS fields
      WHERE tables.type = 'table' AND tables.name NOT GLOB 'sqlite_*' AND tables.name <> 'replicas'
      GROUP BY tables.name)
ORDER BY name;

-- Reading the file may take longer than a round is allowed to be idle.
-- name: allow_slow_import.postgres
SELECT set_config('idle_in_transaction_session_timeout', '10min', true), set_config('statement_timeout', '0', true),
       set_config('enable_seqscan', 'on', true);

-- name: identities_to_advance.postgres
SELECT format('SELECT setval(%L, max(%2$I)) FROM %3$I HAVING max(%2$I) > 0',
              pg_get_serial_sequence(quote_ident(table_name), column_name), column_name, table_name) AS advancing
FROM information_schema.columns WHERE table_schema = current_schema() AND is_identity = 'YES';
