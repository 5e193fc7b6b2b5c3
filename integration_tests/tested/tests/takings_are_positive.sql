select size from {{ ref('takings') }} where amount <= 0
