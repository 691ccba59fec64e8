WITH stage_1 AS (
  SELECT "id", "name", "quantity", "price", "paid", "time_text",
    left(btrim("time_text"), 26) AS "paid_at_part",
    CAST("price" * CAST("quantity" AS DECIMAL(10,0)) AS DECIMAL(22,2)) AS "total"
  FROM "orders"
  WHERE "paid"
  OFFSET 0
)
SELECT
  "id",
  lower("name" COLLATE "C.utf8") COLLATE "C" AS "customer",
  "quantity",
  "price",
  "paid",
  "time_text",
  CASE WHEN strpos("time_text" COLLATE "C", 'Z') > 0 OR strpos("time_text" COLLATE "C", 'z') > 0 THEN NULL ELSE CASE WHEN "time_text" COLLATE "C" ~ '^ *(?:[1-9][0-9]{3}|0[0-9]{2}[1-9]|0[0-9][1-9]0|0[1-9]00)-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])(?:[Tt ](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.][0-9]+)?)?[Zz]?)? *$' THEN CASE WHEN substr("paid_at_part", 9, 2) <= '28' OR CAST(substr("paid_at_part", 9, 2) AS INTEGER) <= date_part('day', CAST(left("paid_at_part", 8) || '01' AS DATE) + INTERVAL '1 month -1 day') THEN CAST("paid_at_part" AS TIMESTAMP) END END AT TIME ZONE 'Europe/Berlin' END AS "paid_at",
  "total",
  CAST(CASE WHEN "total" > 0 THEN CAST(div("price" * 1e7, "total") * 1e-7 AS DECIMAL(18,6)) END AS DECIMAL(18,6)) AS "share"
FROM stage_1;
