CREATE OR REPLACE TABLE sales.report AS SELECT city, count(*) AS total FROM sales.plain GROUP BY city;
