WITH "exchange rates" AS (
  SELECT *,
    lead("rate since") OVER pair AS "rate replaced",
    max("rate until") OVER (pair ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS "rate overlaps until"
  FROM (
    SELECT
      "from_ccy" COLLATE "C" AS "rate from",
      "to_ccy" COLLATE "C" AS "rate to",
      "rate" AS "rate value",
      CAST("valid_from" AS TIMESTAMP) AS "rate since",
      coalesce(CAST("valid_to" AS TIMESTAMP), TIMESTAMP '10000-01-01 00:00:00') AS "rate until"
    FROM "fx_rate"
  ) AS rates
  WHERE "rate since" < "rate until" AND "rate to" IN ('EUR')
  WINDOW pair AS (PARTITION BY "rate from", "rate to" ORDER BY "rate since", "rate until")
),
"exchange rates by week" AS (
  SELECT *, unnest(generate_series(
    date_trunc('week', least(greatest("rate since", TIMESTAMP '1990-01-01'), TIMESTAMP '2080-01-01')),
    least(greatest(coalesce("rate replaced", (SELECT max("rate since") FROM "exchange rates")),
      TIMESTAMP '1990-01-01'), TIMESTAMP '2080-01-01'),
    INTERVAL '7 day')) AS "rate week"
  FROM "exchange rates"
),
stage_1 AS (
  SELECT "id", "fee", "currency", "placed_at",
    least(date_trunc('week', greatest("placed_at", TIMESTAMP '1990-01-01')), (SELECT max("rate week") FROM "exchange rates by week")) AS "fee_eur_part"
  FROM "orders"
),
stage_2 AS (
  SELECT stage_1.*,
    CASE WHEN "placed_at" < r1."rate overlaps until" AND "fee" IS NOT NULL THEN error('the table of rates has intervals that overlap for ' || ("currency" COLLATE "C")) WHEN "placed_at" < r1."rate until" THEN r1."rate value" END AS "fee_eur_part_2"
  FROM stage_1
  LEFT JOIN "exchange rates by week" AS r1 ON r1."rate from" = ("currency" COLLATE "C") AND r1."rate to" = 'EUR' AND r1."rate week" = "fee_eur_part"
    AND r1."rate since" <= "placed_at" AND ("placed_at" < r1."rate replaced" OR r1."rate replaced" IS NULL)
)
SELECT
  "id",
  "fee",
  "currency",
  "placed_at",
  CAST(CAST("fee" AS DECIMAL(19,2)) * "fee_eur_part_2" AS DECIMAL(12,2)) AS "fee_eur"
FROM stage_2;
