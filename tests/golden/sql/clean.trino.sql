WITH stage_1 AS (
  SELECT "id", "name", "quantity", "price", "paid", "time_text",
    CASE WHEN regexp_like("time_text", '^ *(?:[1-9][0-9]{3}|0[0-9]{2}[1-9]|0[0-9][1-9]0|0[1-9]00)-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])(?:[Tt ](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.][0-9]+)?)?[Zz]?)? *\z') THEN TRY_CAST(substr(translate(trim("time_text"), 'TtZz', '  '), 1, 26) AS TIMESTAMP(6)) END AS "paid_at_part",
    CAST("price" * CAST("quantity" AS DECIMAL(10,0)) AS DECIMAL(22,2)) AS "total"
  FROM "orders"
  WHERE "paid"
),
stage_2 AS (
  SELECT *,
    with_timezone("paid_at_part" + INTERVAL '3' HOUR, 'Europe/Berlin') - INTERVAL '3' HOUR AS "paid_at_part_2"
  FROM stage_1
)
SELECT
  "id",
  lower("name") AS "customer",
  "quantity",
  "price",
  "paid",
  "time_text",
  CASE WHEN strpos("time_text", 'Z') > 0 OR strpos("time_text", 'z') > 0 THEN NULL ELSE at_timezone(CASE WHEN CAST("paid_at_part_2" AS TIMESTAMP(6)) = "paid_at_part" THEN "paid_at_part_2" ELSE with_timezone("paid_at_part", 'Europe/Berlin') END, 'UTC') END AS "paid_at",
  "total",
  CASE WHEN "total" > 0 THEN CAST(CAST("price" AS DECIMAL(18,6)) / "total" AS DECIMAL(18,6)) END AS "share"
FROM stage_2;
