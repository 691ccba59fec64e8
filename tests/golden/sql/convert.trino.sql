WITH "exchange rates" AS (
  SELECT *,
    coalesce(lead("rate since") OVER pair, TIMESTAMP '10000-01-01 00:00:00') AS "rate replaced",
    max("rate until") OVER (pair ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS "rate overlaps until"
  FROM (
    SELECT
      "from_ccy" AS "rate from",
      "to_ccy" AS "rate to",
      "rate" AS "rate value",
      CAST("valid_from" AS TIMESTAMP(6)) AS "rate since",
      coalesce(CAST("valid_to" AS TIMESTAMP(6)), TIMESTAMP '10000-01-01 00:00:00') AS "rate until"
    FROM "fx_rate"
  ) AS rates
  WHERE "rate since" < "rate until" AND "rate to" IN ('EUR')
  WINDOW pair AS (PARTITION BY "rate from", "rate to" ORDER BY "rate since", "rate until")
),
stage_1 AS (
  SELECT "id", "fee", "currency", "placed_at",
    CASE WHEN "placed_at" < r1."rate overlaps until" AND "fee" IS NOT NULL THEN fail('the table of rates has intervals that overlap for ' || "currency") WHEN "placed_at" < r1."rate until" THEN r1."rate value" END AS "fee_eur_part"
  FROM "orders"
  LEFT JOIN "exchange rates" AS r1 ON r1."rate from" = "currency" AND r1."rate to" = 'EUR'
    AND r1."rate since" <= "placed_at" AND "placed_at" < r1."rate replaced"
)
SELECT
  "id",
  "fee",
  "currency",
  "placed_at",
  CAST("fee" * "fee_eur_part" AS DECIMAL(12,2)) AS "fee_eur"
FROM stage_1;
