{{ config(
    meta={
        'dex': {
            'fork': {
                'package': 'pack',
                'reason': 'Our rates differ.',
                'version': '1.0.0',
                'sql_hash': 'e4177c008bfd',
                'contract_hash': '189a09f35133',
                'identity': {'materialized': 'table', 'parents': []},
            },
        },
    },
) }}

select 1 as id, {{ pack.twice(5) }} as rate
